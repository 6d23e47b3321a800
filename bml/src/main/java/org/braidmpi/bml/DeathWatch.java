package org.braidmpi.bml;

import org.braidmpi.rte.control.ControlPlane;
import org.braidmpi.rte.bootstrap.Peers;
import java.util.Set;
import org.braidmpi.rte.bootstrap.Bootstrap;
import java.util.concurrent.ConcurrentHashMap;
/**
 * Notices the deaths that no launcher tells of, by keeping a control connection to the process. So one is noticed even
 * if nothing has ever been sent to it.
 *
 * <p>Under a launcher that would let the others wait for ever, as srun does, each rank watches the next. Of two
 * connected jobs, the first members of the two groups watch each other: when either job dies, its first member does.
 */
public final class DeathWatch implements ControlPlane.Handler {
private static final byte[] WATCHING = {};

/** The sender has let go of the receiver's job, and may now end as it likes. */
private static final byte[] LETTING_GO = {1};

private final Bml bml;
private final Bootstrap bootstrap;
private final Set<Integer> connectedJobs = ConcurrentHashMap.newKeySet();
private final Set<Integer> haveLetGo = ConcurrentHashMap.newKeySet();

DeathWatch(Bml bml, Bootstrap bootstrap) {
this.bml = bml;
this.bootstrap = bootstrap;
}

/** Call it once the ranks' addresses are known. */
void start() {
if (!bootstrap.noticesDeaths() && next() != bootstrap.layout().rank()) {
bml.control().send(next(), ControlPlane.Service.WATCH, WATCHING);
}
}

/** From now on the death of this process of another job ends this job. */
public void watchJobOf(int peer) {
connectedJobs.add(peer);
// With a route, the peer is remembered for as long as it lives, and so is the count of its control messages.
bml.route(peer);
bml.control().send(peer, ControlPlane.Service.WATCH, WATCHING);
}

public void letGoOfJobOf(int peer) {
if (connectedJobs.remove(peer)) {
bml.control().send(peer, ControlPlane.Service.WATCH, LETTING_GO);
}
}

@Override
public void onMessage(int peer, byte[] message) {
if (message.length > 0) {
haveLetGo.add(peer);
} else {
haveLetGo.remove(peer);
}
}

@Override
public void onFinished(int peer) {
connectedJobs.remove(peer);
haveLetGo.remove(peer);
}

@Override
public void onUnreachable(int peer, String reason) {
boolean ofOtherJob = connectedJobs.contains(peer) && !haveLetGo.contains(peer);
onFinished(peer);
if ((!ofOtherJob && (bootstrap.noticesDeaths() || peer != next())) || bml.peersMayLeave()) {
return;
}
// The rank's own thread may compute for hours, and this one must not block.
Peers peers = bml.peers();
String message = peers.describe(peers.self()) + ": lost " + (ofOtherJob ? "the connected job of " : "") + peers.describe(peer) + ": " + reason;
new Thread(() -> bootstrap.abort(1, message), "braid-abort").start();
}

private int next() {
return (bootstrap.layout().rank() + 1) % bootstrap.layout().size();
}
}
