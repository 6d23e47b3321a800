@echo off
rem Shared by the .cmd files in this folder: common MAIN_CLASS [ARGUMENT]...
rem UNTESTED: Braid has never been run on Windows.
setlocal
set "BRAID_LIB=%~dp0..\lib"
if exist "%~dp0..\pom.xml" set "BRAID_LIB=%~dp0..\dist\target\lib"
if not exist "%BRAID_LIB%\braid-tools.jar" (
  echo braid: Braid is not built. Run: mvn package -Dmaven.test.skip 1>&2
  exit /b 1
)
set "BRAID_JAVA=java"
if exist "%JAVA_HOME%\bin\java.exe" set "BRAID_JAVA=%JAVA_HOME%\bin\java.exe"
"%BRAID_JAVA%" -XX:TieredStopAtLevel=1 -XX:-UsePerfData "-Dbraid.lib=%BRAID_LIB%" -cp "%BRAID_LIB%\braid.jar;%BRAID_LIB%\braid-tools.jar" %*
exit /b %ERRORLEVEL%
