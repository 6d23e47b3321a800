package org.braidmpi.btl.ofi;

import java.net.Inet4Address;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.braidmpi.base.error.Unavailable;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.BtlSelection;
import org.braidmpi.btl.ofi.fabric.Offer;
import org.braidmpi.btl.ofi.fabric.Offers;
import org.braidmpi.rdma.Cards;
import org.braidmpi.rte.bootstrap.JobLayout;
import org.braidmpi.rte.control.HostAddress;
import org.braidmpi.rte.control.Interfaces;
import org.jspecify.annotations.Nullable;

/** Picks the provider and the card of one rank. */
final class OfferChoice implements Offers.Choice {
    /** They run over the kernel's IP, on any interface. */
    private static final List<String> OVER_IP = List.of("tcp", "net", "sockets", "udp");

    /** They never leave the host. */
    private static final List<String> HOST_LOCAL = List.of("shm", "sm2");

    private final Settings settings;
    private final JobLayout layout;
    private final List<String> domains;

    /** Empty for any. */
    private final List<String> providers;

    OfferChoice(Settings settings, List<String> forCards, JobLayout layout) {
        this.settings = settings;
        this.layout = layout;
        domains = names(settings.get(OfiSettings.DOMAINS));
        List<String> named = names(settings.get(OfiSettings.PROVIDERS));
        // The library has then made the choice already.
        boolean byVariable = System.getenv("FI_PROVIDER") != null && BtlSelection.names(settings, OfiProvider.NAME);
        providers = !named.isEmpty() || byVariable
                ? named
                : forCards.stream().distinct().toList();
    }

    private static List<String> names(String list) {
        return Arrays.stream(list.split(","))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
    }

    @Override
    public @Nullable Offer among(List<Offer> offers) throws Unavailable {
        List<Offer> fit = offers.stream()
                .filter(offer -> offer.longestMessage() >= Traffic.BUFFER_BYTES
                        && !offer.fabric().equals("efa-direct"))
                .filter(offer -> domains.isEmpty() || domains.contains(offer.domain()))
                .toList();
        List<String> wanted = !providers.isEmpty()
                ? providers
                : fit.stream()
                        .map(Offer::provider)
                        .filter(name -> !HOST_LOCAL.contains(name))
                        .distinct()
                        .toList();
        for (String name : wanted) {
            // "tcp" also stands for "tcp;ofi_rxm", where the library has only that.
            Offer first = firstOf(fit, offer -> offer.provider().equals(name));
            first = first != null ? first : firstOf(fit, offer -> offer.core().equals(name));
            String provider = first == null ? "" : first.provider();
            Offer chosen = first == null
                    ? null
                    : onBestDomain(fit.stream()
                            .filter(offer -> offer.provider().equals(provider))
                            .toList());
            if (chosen != null) {
                return chosen;
            }
        }
        return null;
    }

    private static @Nullable Offer firstOf(List<Offer> offers, Predicate<Offer> test) {
        return offers.stream().filter(test).findFirst().orElse(null);
    }

    private @Nullable Offer onBestDomain(List<Offer> offers) throws Unavailable {
        if (OVER_IP.contains(offers.get(0).core())) {
            return onBestInterface(offers);
        }
        Map<String, Offer> cards = new LinkedHashMap<>();
        offers.forEach(offer -> cards.putIfAbsent(offer.domain(), offer));
        // iWARP's cards may be on different subnets, so all ranks take the first.
        return offers.get(0).address() != null
                ? offers.get(0)
                : Cards.inOrder(List.copyOf(cards.values()), OfferChoice::isNear, layout)
                        .get(0);
    }

    /** EFA's domain is its card's name and "-rdm". */
    private static boolean isNear(Offer offer) {
        String kind = offer.core().equals("cxi") ? "cxi" : "infiniband";
        return Cards.isNear("/sys/class/" + kind + "/" + offer.domain().replace("-rdm", ""));
    }

    /** As the transport tcp chooses: a job on one host is not open to the network. */
    private @Nullable Offer onBestInterface(List<Offer> offers) throws Unavailable {
        Predicate<Offer> isFour = offer -> offer.address() instanceof Inet4Address;
        if (!domains.isEmpty()) {
            return Objects.requireNonNullElse(firstOf(offers, isFour), offers.get(0));
        }
        Offer chosen = layout.oneHost() ? firstOf(offers, isFour.and(Offer::isLoopback)) : null;
        for (HostAddress allowed : chosen != null ? List.<HostAddress>of() : new Interfaces(settings).scan()) {
            chosen = chosen != null
                    ? chosen
                    : firstOf(offers, offer -> allowed.address().equals(offer.address()));
        }
        return chosen != null ? chosen : firstOf(offers, isFour.and(Offer::isLoopback));
    }

    @Override
    public String toString() {
        return (providers.isEmpty() ? "provider" : "provider " + String.join(" or ", providers))
                + (domains.isEmpty() ? "" : " on " + String.join(" or ", domains));
    }
}
