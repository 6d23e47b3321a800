package mpi;

import java.nio.ByteBuffer;
import org.braidmpi.datatype.type.Primitive;
import org.braidmpi.runtime.comm.BaseArrays;

/**
 * The body of a user's {@link Op}. Override either method, to set each item of {@code inOut} to {@code in op inOut},
 * where {@code in} stems from the lower ranks. One reduction may call it many times, each for a part of the data.
 */
public abstract class UserFunction {
    /** For subclasses. */
    public UserFunction() {}

    /** Combines items in two arrays of the datatype's base type. */
    public void call(Object in, Object inOut, int count, Datatype datatype) throws MPIException {
        throw new UnsupportedOperationException(
                getClass().getName() + " must override call(Object, Object, int, Datatype) for this datatype");
    }

    /** Combines items in two buffers of native byte order. Unless overridden, it copies them to arrays and back. */
    public void call(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype) throws MPIException {
        callWithArrays(in, inOut, count, datatype);
    }

    final void callWithArrays(ByteBuffer in, ByteBuffer inOut, int count, Datatype datatype) throws MPIException {
        Primitive base = Datatype.baseOf("datatype", datatype);
        Object result = BaseArrays.read(inOut, base);
        call(BaseArrays.read(in, base), result, count, datatype);
        BaseArrays.write(result, inOut, base);
    }
}
