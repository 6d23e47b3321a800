import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.braidmpi.Braid;
import org.braidmpi.Communicator;
import org.braidmpi.Op;

/**
 * Moves particles along a ring. Each rank owns one stretch of it, and hands on those that leave.
 *
 * <pre>bin/mpirun -n 4 examples/Particles.java</pre>
 */
public class Particles {
    static final int COUNT = 12_000;
    static final int STEPS = 200;

    /** The ring is 1 long. */
    record Particle(double x, double speed, long id) {
        Particle moved() {
            return new Particle((x + speed + 1) % 1, speed, id);
        }
    }

    record Census(long count, long checksum) {}

    public static void main(String[] args) {
        try (Braid job = Braid.start()) {
            Communicator world = job.world();
            int right = (world.rank() + 1) % world.size();
            int left = (world.rank() + world.size() - 1) % world.size();

            List<Particle> mine = new ArrayList<>();
            Random random = new Random(1);
            for (long id = 0; id < COUNT; id++) {
                // Slow enough never to skip a rank's stretch.
                Particle particle = new Particle(random.nextDouble(), (random.nextDouble() - 0.5) / 100, id);
                if (ownerOf(particle, world) == world.rank()) {
                    mine.add(particle);
                }
            }

            for (int step = 0; step < STEPS; step++) {
                List<Particle> staying = new ArrayList<>();
                List<Particle> toRight = new ArrayList<>();
                List<Particle> toLeft = new ArrayList<>();
                for (Particle particle : mine) {
                    Particle moved = particle.moved();
                    boolean stays = ownerOf(moved, world) == world.rank();
                    (stays ? staying : moved.speed() > 0 ? toRight : toLeft).add(moved);
                }
                staying.addAll(world.sendReceive(toRight, right, left));
                staying.addAll(world.sendReceive(toLeft, left, right));
                mine = staying;
            }

            long checksum = mine.stream()
                    .mapToLong(particle -> particle.id() * (long) (1000 * particle.x()))
                    .sum();
            Census all = world.allReduce(
                    new Census(mine.size(), checksum),
                    (a, b) -> new Census(a.count() + b.count(), a.checksum() + b.checksum()));
            boolean atHome = world.allReduce(
                    mine.stream().allMatch(particle -> ownerOf(particle, world) == world.rank()), Op.AND);
            if (world.rank() == 0) {
                System.out.println(all + ", each with its owner: " + atHome);
            }
        }
    }

    static int ownerOf(Particle particle, Communicator world) {
        return (int) (particle.x() * world.size());
    }
}
