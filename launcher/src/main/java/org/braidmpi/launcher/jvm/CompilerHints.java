package org.braidmpi.launcher.jvm;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import org.braidmpi.base.host.ThisHost;
import org.braidmpi.launcher.options.LaunchError;

/**
 * Tells a rank's JIT compiler where to cut Braid's busy paths. Left alone, it compiles each method again into every
 * caller on the way up, and again into the program's loop, on cores that the ranks need. With these cuts each piece is
 * compiled about once, and a branch that is first taken late spoils only one piece. A cut costs a call, about 2 ns.
 *
 * <p>The hints name only Braid's methods, and change nothing but speed.
 */
public final class CompilerHints {
    /** A class below {@code org.braidmpi}, and its methods that are not to be inlined. */
    public static final String METHODS = """
            Request complete
            runtime/service/MessageService send receive sendReceive probe
            runtime/service/RequestService await awaitShared awaitAny awaitAll complete start
            runtime/service/CollectiveService barrier bcast move reduce
            runtime/service/TypedMessages sendNumbers sendOther receiveInto startInto transfer
            runtime/service/TypedCollectives intoOther
            runtime/service/TypedReductions intoOther elements
            runtime/comm/PointToPoint startSend startAnySend startReceive startAnyReceive
            runtime/comm/ReductionCalls run
            runtime/comm/CollectiveCalls prepare
            runtime/comm/CollectiveBuffer fill fillRegular
            pml/Pml keep notify
            pml/PmlHandler onFragment onEnvelope onOther
            pml/SendRequest start offer
            pml/RecvRequest take takeInParts store answer awaitedRoute
            bml/progress/Progress await pass isMet passOrYield pushOn drive burst park sleep
            bml/progress/CoreSharing giveUp
            bml/progress/RankLock enterSlowly
            bml/route/Route submit push
            bml/link/Outlet send
            bml/link/SendLog copy
            btl/sm/SmEndpoint send poll wakeNeighbour
            btl/sm/RingWriter write ownDataAhead ownSlotsAhead catchUp
            btl/sm/RingReader consume
            btl/tcp/TcpEndpoint send
            btl/tcp/TcpConnection advance deliver considerPartialFrame readInPlace
            btl/tcp/FrameReader fill
            btl/tcp/FrameWriter write
            collectives/Collectives run admit tryAllReduceOne
            collectives/Collective$Transfers send receive onDone
            collectives/call/Blocks bind
            collectives/algorithm/AlgorithmTable build
            collectives/schedule/Schedule add
            collectives/schedule/ScheduleRunner advance copy reduce
            collectives/shm/SharedCollectives run
            collectives/shm/OneNumber suits allReduce
            collectives/shm/SharedCollectiveSegment claimRing post awaitPayload doneWith askReaders await hasCome
            collectives/shm/CallHistory differ
            collectives/shm/SharedBlocks postBlocks read copy pack
            collectives/shm/Lane post combine
            collectives/SharedSegmentWait wakeOthers
            datatype/memory/Storage read write
            datatype/memory/Region copyTo
            datatype/pack/BufferCheck anyReadable
            datatype/pack/Cursor copyInChunks copyTo bindLayout
            datatype/pack/Strides copy
            datatype/type/Runs seek next
            datatype/reduce/Reducer fold copy
            datatype/reduce/Reduction foldBits applyToLanes
            """;

    private CompilerHints() {}

    /** Writes them to the file, and returns the option that names it. */
    static String writeTo(File file) {
        StringBuilder commands = new StringBuilder("quiet\n");
        for (String line : METHODS.split("\n")) {
            String[] words = line.split(" ");
            for (int i = 1; i < words.length; i++) {
                commands.append("dontinline org/braidmpi/" + words[0] + "." + words[i] + "\n");
            }
        }
        // Another JVM may be reading them or writing the same, so they appear whole.
        if (!file.exists()) {
            File draft = new File(file + "." + ThisHost.randomLong());
            try (OutputStream out = new FileOutputStream(draft)) {
                out.write(commands.toString().getBytes(StandardCharsets.UTF_8));
            } catch (IOException e) {
                throw new LaunchError(1, "cannot write " + file + ": " + e.getMessage());
            }
            if (!draft.renameTo(file)) {
                draft.delete();
            }
        }
        return "-XX:CompileCommandFile=" + file;
    }
}
