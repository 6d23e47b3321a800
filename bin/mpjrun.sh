#!/bin/sh
# Starts a program written for MPJ Express; see `mpjrun.sh -h`.
self=$0
case $self in */*) ;; *) self=./$self ;; esac
while [ -h "$self" ]; do
  link=$(readlink "$self")
  case $link in /*) self=$link ;; *) self=${self%/*}/$link ;; esac
done
bin=$(CDPATH= cd -P -- "${self%/*}" && pwd -P) || exit
. "$bin/common.sh"
run_tool org.braidmpi.launcher.Mpjrun "$@"
