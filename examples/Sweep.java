import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.braidmpi.Braid;
import org.braidmpi.TaskPool;

/**
 * Finds the angle at which a ball flies farthest against the air, by trying each on a pool of ranks. Under {@code
 * --with-ft ulfm} any rank but 0 may be killed meanwhile.
 *
 * <pre>bin/mpirun -n 4 examples/Sweep.java</pre>
 */
public class Sweep {
    record Flight(int degrees, double metres) {}

    public static void main(String[] args) {
        try (Braid job = Braid.start()) {
            TaskPool.run(job.world(), pool -> {
                double drag = 0.01;
                List<Flight> flights = pool.map(
                        degrees -> fly(degrees, drag),
                        IntStream.range(1, 90).boxed().toList());
                Flight best = flights.stream()
                        .max(Comparator.comparingDouble(Flight::metres))
                        .orElseThrow();
                System.out.println("Best at " + best.degrees() + " degrees: " + Math.round(best.metres()) + " m");
            });
        }
    }

    static Flight fly(int degrees, double drag) {
        double seconds = 1e-5;
        double x = 0;
        double y = 0;
        double vx = 40 * Math.cos(Math.toRadians(degrees));
        double vy = 40 * Math.sin(Math.toRadians(degrees));
        while (y >= 0) {
            double slowing = drag * Math.sqrt(vx * vx + vy * vy) * seconds;
            vx -= slowing * vx;
            vy -= slowing * vy + 9.81 * seconds;
            x += vx * seconds;
            y += vy * seconds;
        }
        return new Flight(degrees, x);
    }
}
