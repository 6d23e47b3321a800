package org.braidmpi.junit;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.braidmpi.base.settings.Settings;
import org.braidmpi.bml.Bml;
import org.braidmpi.rte.bootstrap.InProcessJob;
import org.braidmpi.runtime.instance.ThreadRanks;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.opentest4j.AssertionFailedError;
import org.opentest4j.TestAbortedException;

/** One test: takes the call of the method away from JUnit, and makes it on every rank of a job. */
record JobInvocation(MpiTest test, int ranks, Map<String, String> settings)
        implements TestTemplateInvocationContext, ParameterResolver, InvocationInterceptor {
    @Override
    public String getDisplayName(int invocationIndex) {
        return ranks == 1 ? "1 rank" : ranks + " ranks";
    }

    @Override
    public List<Extension> getAdditionalExtensions() {
        return List.of(this);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return RankBody.isWorld(parameter.getParameter().getType())
                && parameter
                        .getDeclaringExecutable()
                        .equals(context.getTestMethod().orElse(null));
    }

    /** Each rank puts its own in this place. */
    @Override
    public @Nullable Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return null;
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context)
            throws Throwable {
        invocation.skip();
        if (test.processes()) {
            ProcessJob.run(ranks, settings, call.getTargetClass(), call.getExecutable(), call.getArguments());
            return;
        }
        Map<String, String> given = new HashMap<>(Settings.ofThisProcess().given());
        given.putAll(settings);
        Object instance = call.getTarget().orElseThrow();
        try {
            ThreadRanks.run(
                    InProcessJob.onOneHost(ranks),
                    Settings.of(given),
                    Bml.providers(),
                    () -> RankBody.run(
                            instance, call.getExecutable(), call.getArguments().toArray()));
        } catch (InProcessJob.Aborted failure) {
            throw forJUnit(failure);
        }
    }

    /** Keeps what tools act on: that an assumption failed, the two values to compare, and the rank's own stack. */
    private static Throwable forJUnit(InProcessJob.Aborted failure) {
        Throwable cause = failure.getCause();
        if (cause instanceof TestAbortedException) {
            return cause;
        }
        AssertionFailedError result =
                cause instanceof AssertionFailedError failed && failed.isExpectedDefined() && failed.isActualDefined()
                        ? new AssertionFailedError(
                                failure.getMessage(), failed.getExpected(), failed.getActual(), cause)
                        : new AssertionFailedError(failure.getMessage(), cause);
        if (cause != null) {
            result.setStackTrace(cause.getStackTrace());
        }
        return result;
    }
}
