package org.braidmpi.btl.openib;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds a channel by the number of its queue pair, which is all that a completion tells. */
final class ChannelTable {
    private final List<Channel> all = new ArrayList<>();
    private @Nullable Channel[] slots = new Channel[8];

    @Nullable
    Channel get(int number) {
        for (int slot = home(number); ; slot = (slot + 1) & (slots.length - 1)) {
            Channel channel = slots[slot];
            if (channel == null || channel.number() == number) {
                return channel;
            }
        }
    }

    void add(Channel channel) {
        all.add(channel);
        if (2 * all.size() <= slots.length) {
            place(channel);
            return;
        }
        rebuild(2 * slots.length);
    }

    void remove(Channel channel) {
        all.remove(channel);
        rebuild(slots.length);
    }

    private void rebuild(int size) {
        slots = new Channel[size];
        for (Channel each : all) {
            place(each);
        }
    }

    List<Channel> all() {
        return all;
    }

    private void place(Channel channel) {
        int slot = home(channel.number());
        while (slots[slot] != null) {
            slot = (slot + 1) & (slots.length - 1);
        }
        slots[slot] = channel;
    }

    private int home(int number) {
        return ((number * 0x9e37_79b9) >>> 8) & (slots.length - 1);
    }
}
