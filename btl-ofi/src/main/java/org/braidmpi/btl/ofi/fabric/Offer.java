package org.braidmpi.btl.ofi.fabric;

import java.net.InetAddress;
import java.net.UnknownHostException;
import org.braidmpi.base.ffi.NativeMemory;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code fi_getinfo}: a provider on one card or interface.
 *
 * @param info the struct, which lives as long as its {@link Offers}
 * @param address that of the interface, if the provider's names are IP addresses
 */
public record Offer(
        long info,
        String provider,
        String fabric,
        String domain,
        @Nullable InetAddress address,
        boolean hasRma,
        int mrMode,
        int keyBytes,
        long injectBytes,
        long longestMessage,
        long receives) {
    static Offer of(long info) {
        long fabric = NativeMemory.getLong(info + Fi.INFO_FABRIC_ATTR);
        long domain = NativeMemory.getLong(info + Fi.INFO_DOMAIN_ATTR);
        long keyBytes = NativeMemory.getLong(domain + Fi.DOMAIN_MR_KEY_SIZE);
        return new Offer(
                info,
                NativeMemory.getText(NativeMemory.getLong(fabric + Fi.FABRIC_PROV_NAME)),
                NativeMemory.getText(NativeMemory.getLong(fabric + Fi.FABRIC_NAME)),
                NativeMemory.getText(NativeMemory.getLong(domain + Fi.DOMAIN_NAME)),
                addressOf(info),
                (NativeMemory.getLong(info + Fi.INFO_CAPS) & Fi.RMA) != 0 && keyBytes <= Long.BYTES,
                NativeMemory.getInt(domain + Fi.DOMAIN_MR_MODE),
                keyBytes == 0 ? Long.BYTES : (int) keyBytes,
                size(info, Fi.INFO_TX_ATTR, Fi.TX_INJECT_SIZE),
                size(info, Fi.INFO_EP_ATTR, Fi.EP_MAX_MSG_SIZE),
                size(info, Fi.INFO_RX_ATTR, Fi.RX_SIZE));
    }

    /** "No limit" is the largest size_t. */
    private static long size(long info, int attributes, int field) {
        long size = NativeMemory.getLong(NativeMemory.getLong(info + attributes) + field);
        return size < 0 ? Long.MAX_VALUE : size;
    }

    private static @Nullable InetAddress addressOf(long info) {
        int format = NativeMemory.getInt(info + Fi.INFO_ADDR_FORMAT);
        long socket = NativeMemory.getLong(info + Fi.INFO_SRC_ADDR);
        if (socket == 0 || (format != Fi.SOCKADDR_IN && format != Fi.SOCKADDR_IN6)) {
            return null;
        }
        try {
            return InetAddress.getByAddress(
                    format == Fi.SOCKADDR_IN
                            ? NativeMemory.getBytes(socket + 4, 4)
                            : NativeMemory.getBytes(socket + 8, 16));
        } catch (UnknownHostException e) {
            throw new AssertionError(e);
        }
    }

    /** The provider below any layers: "tcp" of "tcp;ofi_rxm". */
    public String core() {
        return provider.split(";", -1)[0];
    }

    public boolean needs(int mrBit) {
        return (mrMode & mrBit) != 0;
    }

    public boolean isLoopback() {
        return address != null && address.isLoopbackAddress();
    }

    @Override
    public String toString() {
        return provider + " on " + domain;
    }
}
