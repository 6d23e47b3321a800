# Shared by the commands in this folder, which set $bin and then call run_tool.
# A start is timed in milliseconds, so the usual way uses only the shell's own commands.

fail() {
  echo "braid: $1" >&2
  exit "${2:-1}"
}

find_java() {
  java=${JAVA_HOME:-/nonexistent}/bin/java
  [ -x "$java" ] && return
  saved_ifs=$IFS IFS=:
  for folder in $PATH; do
    java=$folder/java
    [ -x "$java" ] && [ -f "$java" ] && break
    java=
  done
  IFS=$saved_ifs
  [ -n "$java" ] || fail "Java 17 or later is needed, but there is no java on the PATH or in JAVA_HOME" 127
}

# A folder's time changes when a file in it is removed.
is_stale() {
  [ -f "$lib/braid.jar" ] && [ -f "$lib/mpj.jar" ] && [ -f "$lib/braid-tools.jar" ] || return 0
  [ -n "$(find "$home/pom.xml" "$home"/*/pom.xml "$home"/api/*/pom.xml "$home"/*/src/main "$home"/api/*/src/main -newer "$lib/braid-tools.jar" -print -quit)" ]
}

# Of several commands that start at once, one builds and the others wait for it.
build() (
  mkdir -p "$lib" 2>/dev/null && [ -w "$lib" ] || {
    [ -f "$lib/braid-tools.jar" ] && exit
    fail "Braid is not built, and $home is not writable. Run \`mvn package\` there as its owner."
  }
  command -v mvn >/dev/null || fail "Braid must be built first, but Maven (mvn) is not on the PATH" 127
  exec 9>"$lib/../build.lock"
  if command -v flock >/dev/null; then flock 9; fi
  is_stale || exit 0
  echo "braid: building in $home, which is needed once after each change" >&2
  log=$lib/../build.log
  cd "$home" && mvn -B -q -pl dist -am -Dmaven.test.skip=true package </dev/null >"$log" 2>&1 9>&- || {
    tail -n 30 "$log" >&2
    fail "the build failed; all of its output is in $log"
  }
  is_stale && touch "$lib/braid-tools.jar"
  exit 0
)

# run_tool MAIN_CLASS [ARGUMENT]...
run_tool() {
  home=${bin%/*}
  lib=$home/lib
  find_java
  if [ -f "$home/pom.xml" ]; then
    lib=$home/dist/target/lib
    if [ -z "${BRAID_NO_BUILD:-}" ] && is_stale; then build || exit; fi
  fi
  case $lib in *:*) fail "a class path cannot hold the colon in $lib; move Braid to another folder" ;; esac

  # In the C locale Java would garble every argument that is not ASCII. Ranks get the user's locale back.
  case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in C | POSIX)
    export BRAID_SAVED_LC_ALL="${LC_ALL:-}" LC_ALL=C.UTF-8 ;;
  esac

  cache=${XDG_CACHE_HOME:-${HOME:+$HOME/.cache}}
  case $cache$java in *:*) cache= ;; esac
  export BRAID_ARCHIVES="${cache:+$cache/braid/${java#/}$lib}"
  set -- -cp "$lib/braid.jar:$lib/braid-tools.jar" "$@"
  if [ -n "$cache" ] && [ "$BRAID_ARCHIVES/tools.jsa" -nt "$lib/braid-tools.jar" ]; then
    set -- "-XX:SharedArchiveFile=$BRAID_ARCHIVES/tools.jsa" '-Xlog:cds*=off' "$@"
  fi
  # Or Java 24 and later warn when `braid info` loads libibverbs or libfabric.
  if [ -d /dev/infiniband ] || [ -d /sys/class/cxi ]; then set -- --enable-native-access=ALL-UNNAMED "$@"; fi
  # G1, the default, is the one collector that Java 17 can start from an archived heap. Little code here gets hot.
  set -- -XX:ParallelGCThreads=1 -XX:Tier3InvocationThreshold=3000 -XX:Tier3MinInvocationThreshold=1500 "$@"
  # Mapping the archive where it was made for saves patching every pointer in it.
  set -- -XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0 "$@"
  exec "$java" -XX:TieredStopAtLevel=1 -XX:-UsePerfData "-Dbraid.lib=$lib" "$@"
}
