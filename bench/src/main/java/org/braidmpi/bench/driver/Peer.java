package org.braidmpi.bench.driver;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * An installed C library, and the tunings with which it may be fastest.
 *
 * @param name {@code ompi4}, {@code ompi5} or {@code mpich}
 */
public record Peer(String name, String version, Path launcher, Path twin) {
    List<Contender> contenders(Setup setup) throws IOException {
        if (setup.transport().equals("openib")) {
            return List.of();
        }
        return name.equals("mpich") ? mpich(setup) : openMpi(setup);
    }

    private List<Contender> openMpi(Setup setup) throws IOException {
        boolean old = version.compareTo("5") < 0;
        String common = "--allow-run-as-root --mca pml ob1 "
                + (old ? "--mca oob_tcp_if_include lo " : "")
                + (setup.isCrowded()
                        ? "--oversubscribe --bind-to none --mca mpi_yield_when_idle 1 "
                        : "--oversubscribe --bind-to core:overload-allowed ");
        if (setup.transport().equals("tcp")) {
            // Left to itself, it would keep windows in shared memory whatever the transport.
            String tcp =
                    common + "--mca btl self,tcp --mca btl_tcp_if_include lo --mca osc " + (old ? "pt2pt" : "rdma");
            String eager = " --mca btl_tcp_eager_limit 131072 --mca btl_tcp_max_send_size 262144";
            return List.of(contender(setup, "", tcp, Map.of()), contender(setup, "/eager", tcp + eager, Map.of()));
        }
        String shared = common + (old ? "--mca osc ^ucx --mca btl self,vader" : "--mca btl self,sm");
        String twoCopies = old ? " --mca btl_vader_single_copy_mechanism none" : " --mca smsc ^cma";
        return List.of(contender(setup, "", shared, Map.of()), contender(setup, "/copy", shared + twoCopies, Map.of()));
    }

    private List<Contender> mpich(Setup setup) throws IOException {
        String options = "-launcher fork -hosts 127.0.0.1 -bind-to " + (setup.isCrowded() ? "none" : "core");
        Map<String, String> tcp = Map.of(
                "MPIR_CVAR_NOLOCAL", "1",
                "UCX_TLS", "tcp,self",
                "UCX_NET_DEVICES", "lo",
                "FI_PROVIDER", "tcp",
                "FI_TCP_IFACE", "lo");
        return List.of(contender(setup, "", options, setup.transport().equals("tcp") ? tcp : Map.of()));
    }

    private Contender contender(Setup setup, String tuning, String options, Map<String, String> variables)
            throws IOException {
        List<String> command = new ArrayList<>(setup.confinement());
        command.add(launcher.toString());
        command.addAll(List.of(options.split(" ")));
        command.addAll(List.of("-n", String.valueOf(setup.ranks()), twin.toString()));
        return new Contender(name + tuning, false, command, variables);
    }
}
