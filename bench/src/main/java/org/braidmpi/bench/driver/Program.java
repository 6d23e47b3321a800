package org.braidmpi.bench.driver;

import java.util.Locale;
import org.braidmpi.bench.programs.ConjugateGradient;
import org.braidmpi.bench.programs.FirstAllReduces;
import org.braidmpi.bench.programs.FreshHalo;
import org.braidmpi.bench.programs.JacobiStencil;
import org.braidmpi.bench.programs.Startup;

/** The whole programs. Each has its C twin in the resource {@code twin/NAME.c}. */
public enum Program {
    STARTUP(Startup.class),
    FIRST(FirstAllReduces.class),
    FRESH(FreshHalo.class),
    STENCIL(JacobiStencil.class),
    CG(ConjugateGradient.class);

    private final String mainClass;

    Program(Class<?> mainClass) {
        this.mainClass = mainClass.getName();
    }

    String mainClass() {
        return mainClass;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
