package org.braidmpi.system.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.braidmpi.testing.Lab;

/** A real Slurm on a {@link Cluster} of three hosts: the controller on h0, and the nodes h1 and h2 with 4 CPUs each. */
public final class Slurm {
    private final Cluster cluster;
    private final Path configuration;

    public Slurm(Cluster cluster) throws IOException {
        List.of("munged", "mungekey", "slurmctld", "slurmd", "srun", "salloc").forEach(Lab::requireProgram);
        this.cluster = cluster;
        Path folder = cluster.folder();
        configuration = Files.writeString(folder.resolve("slurm.conf"), """
            ClusterName=lab
            SlurmctldHost=h0
            SlurmUser=root
            AuthInfo=socket=DIR/munge.sock
            StateSaveLocation=DIR/state
            SlurmdSpoolDir=DIR/spool-%n
            TmpFS=DIR/tmp-%n
SlurmctldPidFile=DIR/controller.pid
            SlurmdPidFile=DIR/%n.pid
            ProctrackType=proctrack/linuxproc
            TaskPlugin=task/none
            SlurmdParameters=config_overrides
            ReturnToService=2
            NodeName=h[1-2] CPUs=4
            PartitionName=all Nodes=ALL Default=YES State=UP
            """.replace("DIR", folder.toString()));
        Files.writeString(folder.resolve("cgroup.conf"), "CgroupPlugin=cgroup/v1\n");
        cluster.exec("h0", "cd " + folder + "; mkdir state spool-h1 spool-h2 tmp-h1 tmp-h2; mungekey -c -k munge.key");
        cluster.startService(
                "h0",
                "munged",
                "munged",
                "-F",
                "-f",
                "--key-file=" + folder + "/munge.key",
                "--socket=" + folder + "/munge.sock",
                "--pid-file=" + folder + "/munge.pid",
                "--seed-file=" + folder + "/munge.seed");
        Cluster.await(() -> Files.exists(folder.resolve("munge.sock")), () -> "munged did not start");
        String variable = "SLURM_CONF=" + configuration;
        cluster.startService("h0", "slurmctld", "env", variable, "slurmctld", "-D");
        for (String node : List.of("h1", "h2")) {
            cluster.startService(node, "slurmd-" + node, "env", variable, "slurmd", "-D");
        }
        Cluster.await(
                () -> cluster.exec("h0", variable + " sinfo -h -t idle -o '%D %t' || true")
                        .strip()
                        .equals("2 idle"),
                () -> cluster.exec("h0", "tail " + folder + "/slurm*.log"));
    }

    /** Or a job that a failed test has left would keep all later ones queued. */
    public void cancelJobs(String... options) {
        cluster.exec("h0", "SLURM_CONF=" + configuration + " scancel --partition=all " + String.join(" ", options));
    }

    /** A command of Slurm's, such as srun or salloc, on h0. */
    public Launch command(String... words) {
        return cluster.on("h0", Launch.command(words)).env("SLURM_CONF", configuration.toString());
    }
}
