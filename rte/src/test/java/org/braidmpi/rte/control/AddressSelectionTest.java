package org.braidmpi.rte.control;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No socket is opened here. */
class AddressSelectionTest {
    /** Interfaces have spaces between them, and the addresses of one interface have commas. */
    private static ListenAddresses host(String interfaces) throws UnknownHostException {
        List<HostAddress> addresses = new ArrayList<>();
        String[] devices = interfaces.split(" ");
        for (int device = 0; device < devices.length; device++) {
            for (String block : devices[device].split(",")) {
                String[] parts = block.split("/");
                addresses.add(new HostAddress(InetAddress.getByName(parts[0]), Integer.parseInt(parts[1]), device));
            }
        }
        return new ListenAddresses(7000, InetAddress.getLoopbackAddress(), addresses);
    }

    private static List<String> targets(RailPlan plan, int rail) {
        return plan.of(rail).stream()
                .map(target -> target.getAddress().getHostAddress())
                .toList();
    }

    @Test
    void aBridgeAddressThatBothHostsHaveIsNeverTried() throws Exception {
        RailPlan plan = new RailPlan(host("172.17.0.1/16 10.0.0.1/24"), host("172.17.0.1/16 10.0.0.2/24"), false, true);
        assertEquals(1, plan.rails());
        assertEquals(List.of("10.0.0.2"), targets(plan, 0));
    }

    @Test
    void aSharedSubnetComesBeforeARoutedAddress() throws Exception {
        RailPlan plan = new RailPlan(host("10.0.0.1/24"), host("192.168.5.2/24 10.0.0.2/24"), false, false);
        assertEquals(List.of("10.0.0.2", "192.168.5.2"), targets(plan, 0));
    }

    @Test
    void bothEndsNumberTheRailsAlike() throws Exception {
        ListenAddresses one = host("10.0.0.1/24 10.0.1.1/24");
        ListenAddresses other = host("10.0.1.2/24 10.0.0.2/24");
        assertEquals(List.of("10.0.1.2"), targets(new RailPlan(one, other, false, true), 1));
        assertEquals(List.of("10.0.1.1"), targets(new RailPlan(other, one, false, false), 1));
    }

    @Test
    void oneInterfaceOrOneSubnetIsOneRail() throws Exception {
        RailPlan dualStack = new RailPlan(host("10.0.0.1/24,fd00::1/64"), host("10.0.0.2/24,fd00::2/64"), false, true);
        assertEquals(1, dualStack.rails());
        assertEquals(List.of("10.0.0.2", "fd00:0:0:0:0:0:0:2"), targets(dualStack, 0));
        assertEquals(
                1, new RailPlan(host("10.0.0.1/24 10.0.0.3/24"), host("10.0.0.2/24 10.0.0.4/24"), false, true).rails());
    }

    @Test
    void twoNamesOfOneMachineUseLoopback() throws Exception {
        assertEquals(
                List.of("127.0.0.1"), targets(new RailPlan(host("10.0.0.1/24"), host("10.0.0.1/24"), false, true), 0));
    }

    @Test
    void aListenAddressesSurvivesTheWireAndATruncatedOneIsRefused() throws Exception {
        ListenAddresses listenAddresses = host("10.0.0.1/24,fd00::1/64 10.0.1.1/24");
        byte[] bytes = listenAddresses.encode();
        assertEquals(listenAddresses, ListenAddresses.decode(bytes));
        for (int length = 0; length < bytes.length; length++) {
            byte[] part = Arrays.copyOf(bytes, length);
            assertThrows(Unavailable.class, () -> ListenAddresses.decode(part));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "btl_tcp_if_include | ib0, eth0       | eth0    | 10.1.2.3   | true",
                "btl_tcp_if_include | eth0            | eth01   | 10.1.2.3   | false",
                "btl_tcp_if_include | eth0:1          | eth0:1  | 10.1.2.3   | true",
                "btl_tcp_if_include | 10.1.255.9/16   | eth0    | 10.1.2.3   | true",
                "btl_tcp_if_include | 10.1.2.0/31     | eth0    | 10.1.2.3   | false",
                "btl_tcp_if_include | 10.1.2.3        | eth0    | 10.1.2.3   | true",
                "btl_tcp_if_include | fd00::/64       | eth0    | fd00::5    | true",
                "btl_tcp_if_include | 0.0.0.0/0       | eth0    | fd00::5    | false",
                "btl_tcp_if_include | lo              | lo      | 127.0.0.1  | true",
                "btl_tcp_if_exclude | docker0         | lo      | 127.0.0.1  | false",
                "btl_tcp_if_exclude | 127.0.0.1/8,ib0 | eth0    | 10.1.2.3   | true",
                "btl_tcp_if_exclude | 172.16.0.0/12   | docker0 | 172.17.0.1 | false",
                "btl_tcp_disable_family | 6           | eth0    | fd00::5    | false",
                "btl_tcp_disable_family | 6           | eth0    | 10.1.2.3   | true"
            })
    void settingsPickInterfaces(String name, String value, String device, String address, boolean allowed)
            throws Exception {
        Interfaces interfaces = new Interfaces(Settings.DEFAULTS.with(name, value));
        assertEquals(allowed, interfaces.allows(device, InetAddress.getByName(address)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"10.0.0.0/33", "10.0.0/8", "10.0.0.256/8", "eth0/24", "10.0.0.0/", "fd00::g/64", "/"})
    void aBadBlockIsNamed(String block) {
        MpiError error =
                assertThrows(MpiError.class, () -> new Interfaces(Settings.DEFAULTS.with("btl_tcp_if_exclude", block)));
        assertTrue(error.getMessage().contains("btl_tcp_if_exclude has \"" + block + "\""), error.getMessage());
    }

    @Test
    void includeAndExcludeTogetherAreRefused() {
        Settings both = Settings.of(Map.of("btl_tcp_if_include", "a", "btl_tcp_if_exclude", "b"));
        assertThrows(MpiError.class, () -> new Interfaces(both));
    }

    @Test
    void anInterfaceThatIsNotThereIsReportedWithThoseThatAre() {
        Interfaces interfaces = new Interfaces(Settings.DEFAULTS.with("btl_tcp_if_include", "nosuch0"));
        String reason = assertThrows(Unavailable.class, interfaces::scan).reason();
        assertTrue(reason.contains("\"nosuch0\"") && reason.contains("127.0.0.1"), reason);
    }
}
