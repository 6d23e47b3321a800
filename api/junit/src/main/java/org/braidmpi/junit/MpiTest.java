package org.braidmpi.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * In place of {@code @Test}: runs the method on every rank of a job, between Init and Finalize, once for each number of
 * ranks. A parameter of type {@code Comm} or {@code Intracomm} is the world; {@code MPI.COMM_WORLD} works too.
 *
 * <pre>{@code
 * @MpiTest(ranks = {1, 4})
 * void sums(Intracomm world) throws MPIException {
 *     assertEquals(world.getSize(), world.allReduce(1, MPI.SUM));
 * }
 * }</pre>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@TestTemplate
@ExtendWith(MpiExtension.class)
public @interface MpiTest {
    /** The size of each job. */
    int[] ranks() default 2;

    /**
     * Whether each rank is a process, with statics and a test instance of its own. Otherwise ranks are threads of the
     * test's JVM, which share both, and in which breakpoints and coverage work.
     */
    boolean processes() default false;

    /** Settings, each as {@code name=value}. */
    String[] settings() default {};

    /** Whether MPI errors are thrown as {@code MPIException}s, as under {@code ERRORS_RETURN}, or end the job. */
    boolean errorsReturn() default false;

    /** False for a method that calls Init and Finalize itself, for example through a program's {@code main}. */
    boolean init() default true;
}
