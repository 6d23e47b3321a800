package mpi;

import static mpi.MPI.INT;
import static mpi.Ranks.assertError;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.junit.MpiTest;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.comm.Rank;
import org.junit.jupiter.api.Test;

class CommunicatorTest {
    @MpiTest(ranks = 3, errorsReturn = true)
    void aDupIsAContextOfItsOwnThatInherits(Intracomm world) throws Exception {
        int key = Comm.createKeyval();
        world.setAttr(key, new ArrayList<>(List.of("a")));
        Info info = new Info();
        info.set("k", "v");
        Intracomm later = world.iDup();
        world.deleteAttr(key);
        later.getRequest().waitFor();
        assertEquals(List.of("a"), later.getAttr(key));
        assertNull(world.getAttr(key));
        Comm plain = later;
        for (Comm copy : List.of(
                plain.dup(),
                plain.iDup(),
                plain.clone(),
                plain.dupWithInfo(info),
                later.dup(),
                later.clone(),
                later.dupWithInfo(info))) {
            assertEquals(MPI.CONGRUENT, Comm.compare(world, assertInstanceOf(Intracomm.class, copy)));
            assertEquals(List.of("a"), copy.getAttr(key));
            assertEquals("", copy.getName());
            assertSame(MPI.ERRORS_RETURN, copy.getErrhandler());
            copy.send(new int[1], copy.getRank(), 0);
            assertNull(later.iProbe(MPI.ANY_SOURCE, MPI.ANY_TAG));
            copy.recv(new int[1], copy.getRank(), 0);
            copy.setInfo(info);
            assertEquals("v", copy.getInfo().get("k"));
            copy.setName("x".repeat(99));
            assertEquals(63, copy.getName().length());
            copy.free();
            assertTrue(copy.isNull());
            copy.close();
        }
        assertError(MPI.ERR_ARG, "value cannot be serialized", () -> world.setAttr(key, new Object()));
        Comm.freeKeyval(key);
        assertNotNull(later.getAttr(key), "a value outlives its key");
        later.deleteAttr(key);
        assertError(MPI.ERR_KEYVAL, "has been freed", () -> later.getAttr(key));
        assertEquals(
                List.of(Integer.MAX_VALUE, false),
                List.of(world.getAttr(MPI.TAG_UB), world.getAttr(MPI.WTIME_IS_GLOBAL)));
    }

    /** Rank 0 starts its dup only when rank 1 has closed the copy, and closes a finished one itself. */
    @MpiTest(ranks = 2, errorsReturn = true)
    void closingANonblockingDupLeavesNoCommunicator(Intracomm world) throws Exception {
        if (world.getRank() == 0) {
            world.recv(new int[1], 1, 0);
        }
        Intracomm copy = world.iDup();
        Rank rank = world.resolve("test").rank();
        long[] context = {rank.newContext() - (long) world.getSize() * Rank.CONTEXT_STEP};
        if (world.getRank() == 1) {
            copy.close();
            world.send(new int[1], 0, 0);
        }
        copy.getRequest().waitFor();
        world.bcast(context, 0);
        assertEquals(world.getRank() == 0, rank.communicatorTable().find(context[0]) != null);
        copy.close();
        assertTrue(copy.isNull());
        assertNull(rank.communicatorTable().find(context[0]));
    }

    @MpiTest(ranks = 2, errorsReturn = true)
    void thereIsNoLimit(Intracomm world) throws Exception {
        for (int i = 0; i < 70_000; i++) {
            try (Intracomm copy = MPI.COMM_SELF.dup()) {
                assertEquals(1, copy.getSize());
            }
        }
        for (int i = 0; i < 300; i++) {
            try (Intracomm copy = world.dup()) {
                for (int call = 0; call < 4; call++) {
                    assertEquals(2 * i, copy.allReduce(i, MPI.SUM));
                }
            }
        }
    }

    @Test
    void splitAndCreate() {
        Ranks.run(
                new InProcessJob(List.of("a", "b", "a", "b", "a", "c")),
                Settings.DEFAULTS,
                MPI.THREAD_SINGLE,
                world -> {
                    int me = world.getRank();
                    int[] mates = me == 5 ? new int[] {5} : me % 2 == 0 ? new int[] {4, 2, 0} : new int[] {3, 1};
                    assertArrayEquals(
                            mates,
                            world.splitType(Comm.TYPE_SHARED, -me, MPI.INFO_NULL)
                                    .allGather(me));
                    assertTrue(world.splitType(MPI.UNDEFINED, 0, MPI.INFO_NULL).isNull());
                    assertEquals(
                            me == 1, world.split(me == 1 ? MPI.UNDEFINED : 0, 0).isNull());
                    assertEquals(MPI.SIMILAR, Comm.compare(world, world.split(Integer.MAX_VALUE, -me)));
                    assertEquals(MPI.IDENT, Comm.compare(world, MPI.COMM_WORLD));
                    assertEquals(MPI.UNEQUAL, Comm.compare(world, MPI.COMM_SELF));
                    assertArrayEquals(
                            mates, world.create(world.getGroup().incl(mates)).allGather(me));
                    int[] most = {5, 0, 3, 1, 4};
                    Group group = world.getGroup().incl(most);
                    assertEquals(me == 2, world.create(group).isNull());
                    if (me != 2) {
                        assertArrayEquals(most, world.createGroup(group, 7).allGather(me));
                    }
                });
    }

    @MpiTest(ranks = 5, errorsReturn = true)
    void intercommunicators(Intracomm world) throws Exception {
        int me = world.getRank();
        boolean even = me % 2 == 0;
        int[] others = even ? new int[] {1, 3} : new int[] {0, 2, 4};
        Intercomm made = world.createIntercomm(world.split(me % 2, 0), 1, even ? 3 : 2, 9);
        for (Intercomm inter : List.of(made, made.dup(), made.iDup(), made.clone(), made.dupWithInfo(MPI.INFO_NULL))) {
            assertTrue(inter.isInter() && !world.isInter());
            assertEquals(others.length, inter.getRemoteSize());
            assertEquals(MPI.IDENT, Group.compare(world.getGroup().incl(others), inter.getRemoteGroup()));
            assertArrayEquals(others, inter.allGather(me));
            assertEquals(even ? 4 : 6, inter.allReduce(me, MPI.SUM));
            assertEquals(even && me != 4 ? me : 4, inter.bcast(me, !even ? 2 : me == 4 ? MPI.ROOT : MPI.PROC_NULL));
            int[] data = {me};
            if (me < 4) {
                inter.sendRecvReplace(data, 1, INT, me / 2, 0, me / 2, 0);
                assertEquals(me ^ 1, data[0]);
            }
            assertArrayEquals(new int[] {1, 3, 0, 2, 4}, inter.merge(even).allGather(me));
            assertArrayEquals(new int[] {0, 2, 4, 1, 3}, inter.merge(true).allGather(me));
            inter.free();
        }
        assertError(
                MPI.ERR_RANK,
                me == 0 ? "remoteLeader is 9" : "local leader",
                () -> world.createIntercomm(world, 0, 9, 0));
    }

    @MpiTest(ranks = 6, errorsReturn = true)
    void groups(Intracomm world) throws Exception {
        Group all = world.getGroup();
        Group some = all.incl(new int[] {4, 0, 1});
        Group odd = all.rangeIncl(new int[][] {{5, 0, -2}});
        assertMembers(odd, 5, 3, 1);
        assertMembers(Group.union(some, odd), 4, 0, 1, 5, 3);
        assertMembers(Group.intersection(some, odd), 1);
        assertMembers(Group.difference(some, odd), 4, 0);
        assertMembers(all.excl(new int[] {2, 0}), 1, 3, 4, 5);
        assertMembers(all.rangeExcl(new int[][] {{0, 1, 1}, {5, 5, 3}}), 2, 3, 4);
        assertEquals(MPI.IDENT, Group.compare(MPI.GROUP_EMPTY, Group.difference(odd, all)));
        assertEquals(MPI.SIMILAR, Group.compare(all, Group.union(odd, all)));
        assertArrayEquals(
                new int[] {2, MPI.UNDEFINED, MPI.PROC_NULL},
                Group.translateRanks(all, new int[] {1, 2, MPI.PROC_NULL}, some));
        assertEquals(world.getRank() % 2 == 0 ? MPI.UNDEFINED : 2 - world.getRank() / 2, odd.getRank());
        assertError(MPI.ERR_RANK, "ranks[1] is 2, which is named twice", () -> all.incl(new int[] {2, 2}));
        assertError(MPI.ERR_RANK, "ranges[0]", () -> all.rangeIncl(new int[][] {{0, 3, 0}}));
        some.free();
        odd.close();
        assertTrue(some.isNull() && odd.isNull());
        assertError(MPI.ERR_GROUP, "group has been freed", some::getSize);
    }

    private static void assertMembers(Group group, int... expected) throws MPIException {
        assertArrayEquals(
                expected,
                Group.translateRanks(group, IntData.ints(group.getSize(), i -> i), MPI.COMM_WORLD.getGroup()));
    }

    @MpiTest(ranks = 3, errorsReturn = true)
    void aRevokedCommunicatorShrinksToAWorkingOneWithoutAnyDeath(Intracomm world) throws Exception {
        Intracomm revoked = world.dup();
        world.agree(0);
        revoked.revoke();
        Comm plain = revoked;
        for (Comm fresh : List.of(plain.shrink(), plain.iShrink(), revoked.iShrink())) {
            assertEquals(MPI.CONGRUENT, Comm.compare(world, assertInstanceOf(Intracomm.class, fresh)));
            assertEquals(3, fresh.allReduce(1, MPI.SUM));
        }
    }
}
