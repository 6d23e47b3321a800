@rem mpiexec for Windows. UNTESTED: Braid has never been run on Windows.
@"%~dp0common.cmd" org.braidmpi.launcher.Mpirun %*
