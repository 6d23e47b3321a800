package org.braidmpi.launcher.agent;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.braidmpi.base.codec.FieldReader;
import org.braidmpi.base.codec.FieldWriter;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.base.settings.Setting;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.launcher.options.LaunchSettings;
import org.braidmpi.rte.bootstrap.BootstrapFrame;
import org.braidmpi.rte.bootstrap.JobLayout;
import org.braidmpi.rte.bootstrap.Membership;
import org.braidmpi.rte.bootstrap.Peers;
import org.braidmpi.rte.control.ControlPlane;
import org.braidmpi.rte.control.NetSettings;
import org.braidmpi.rte.control.SocketControlPlane;
import org.jspecify.annotations.Nullable;

/**
 * Connections between mpirun and its agents that take over when the remote shell's breaks or falls silent. They are a
 * control plane like that of the ranks, in which mpirun is member 0, and so they find another network by themselves.
 */
public final class SparePaths implements ControlPlane.Handler, AutoCloseable {
    private static final int PIECE_BYTES = ControlPlane.MAX_MESSAGE - 1;

    private final Member member;
    private final Settings settings;
    private final ControlPlane plane;
    private final Map<Integer, Path> paths = new ConcurrentHashMap<>();

    /** The path to one other member. */
    final class Path {
        private final int peer;
        private final FramePipe pipe;
        private final ByteArrayOutputStream pieces = new ByteArrayOutputStream();

        private Path(int peer, FramePipe pipe) {
            this.peer = peer;
            this.pipe = pipe;
        }

        /** The first byte of each piece says whether it is the last. */
        void send(byte[] message) {
            for (int from = 0; from < message.length; from += PIECE_BYTES) {
                int length = Math.min(PIECE_BYTES, message.length - from);
                byte[] piece = ByteBuffer.allocate(1 + length)
                        .put((byte) (from + length == message.length ? 1 : 0))
                        .put(message, from, length)
                        .array();
                plane.send(peer, ControlPlane.Service.ROUTING, piece);
            }
        }

        void abandon() {
            plane.abandon(peer);
        }
    }

    private SparePaths(Member member, Settings settings) {
        this.member = member;
        this.settings = settings;
        plane = SocketControlPlane.open(member, new Peers(member), settings);
        plane.listen(ControlPlane.Service.ROUTING, this);
    }

    /** mpirun's end. Null if the job's settings rule it out, as a range of ports does that is meant for the ranks. */
    public static @Nullable SparePaths open(int agents, Settings ofJob) {
        if (!ofJob.get(LaunchSettings.SPARE_PATH)
                || ofJob.isGiven(NetSettings.PORT_MIN)
                || ofJob.isGiven(NetSettings.PORT_RANGE)) {
            return null;
        }
        int seconds = ofJob.get(LaunchSettings.HOST_TIMEOUT);
        Settings own = Settings.DEFAULTS.with(NetSettings.REPAIR_TIMEOUT.name(), seconds == 0 ? 86_400 : seconds);
        for (Setting<?> setting :
                List.of(NetSettings.INCLUDE, NetSettings.EXCLUDE, NetSettings.FAMILY, NetSettings.SILENCE_TIMEOUT)) {
            own = ofJob.isGiven(setting) ? own.with(setting.name(), ofJob.get(setting)) : own;
        }
        return new SparePaths(
                new Member(ThisHost.randomLong(), 0, agents + 1, ThisHost.randomBytes(Member.SECRET_BYTES)), own);
    }

    /** What the agent with this number, from 1, needs for {@link #join}. */
    public BootstrapFrame invite(int agent) {
        FieldWriter body = new FieldWriter()
                .longInteger(member.layout.jobId())
                .bytes(member.secret)
                .map(settings.given())
                .bytes(member.address(0));
        return new BootstrapFrame(BootstrapFrame.Kind.SPARE_PATH, agent, member.layout.size(), body.toBytes());
    }

    /** An agent's end. It answers through the pipe. */
    static SparePaths join(BootstrapFrame invitation, FramePipe pipe) {
        FieldReader in = new FieldReader(invitation.body());
        Member member = new Member(in.longInteger(), invitation.rank(), invitation.number(), in.bytes());
        SparePaths opened = new SparePaths(member, Settings.of(in.map()));
        opened.add(0, in.bytes(), pipe);
        pipe.send(new BootstrapFrame(
                BootstrapFrame.Kind.SPARE_PATH, invitation.rank(), 0, member.address(invitation.rank())));
        return opened;
    }

    /** mpirun has an agent's answer, and tries the path. */
    public void connect(int agent, BootstrapFrame answer, FramePipe pipe) {
        add(agent, answer.body(), pipe);
        pipe.beatOnSparePath();
    }

    private void add(int peer, byte[] address, FramePipe pipe) {
        member.addresses.put(peer, address);
        Path path = new Path(peer, pipe);
        paths.put(peer, path);
        pipe.setSparePath(path);
    }

    @Override
    public void onMessage(int peer, byte[] piece) {
        Path path = paths.get(peer);
        if (path != null) {
            path.pieces.write(piece, 1, piece.length - 1);
            if (piece[0] != 0) {
                path.pipe.takeFromSparePath(path.pieces.toByteArray());
                path.pieces.reset();
            }
        }
    }

    @Override
    public void onUnreachable(int peer, String reason) {
        onFinished(peer);
    }

    @Override
    public void onFinished(int peer) {
        Path path = paths.remove(peer);
        if (path != null) {
            path.pipe.onSparePathLost();
        }
    }

    @Override
    public void close() {
        plane.close();
    }

    /** The addresses travel through the pipes. */
    private static final class Member implements Membership {
        static final int SECRET_BYTES = 32;

        final JobLayout layout;
        final byte[] secret;
        final Map<Integer, byte[]> addresses = new ConcurrentHashMap<>();

        Member(long job, int number, int size, byte[] secret) {
            this.secret = secret;
            int[] nodes = new int[size];
            Arrays.setAll(nodes, node -> node);
            layout = new JobLayout(job, number, nodes, ThisHost.name(), 1, 0, size);
        }

        byte[] address(int number) {
            return Objects.requireNonNull(addresses.get(number));
        }

        @Override
        public JobLayout layout() {
            return layout;
        }

        @Override
        public byte[] secret() {
            return secret.clone();
        }

        @Override
        public void put(String key, byte[] value) {
            if (key.equals(SocketControlPlane.LISTEN_ADDRESSES_KEY)) {
                addresses.put(layout.rank(), value);
            }
        }

        @Override
        public byte @Nullable [] get(int rank, String key) {
            return key.equals(SocketControlPlane.LISTEN_ADDRESSES_KEY) ? addresses.get(rank) : null;
        }
    }
}
