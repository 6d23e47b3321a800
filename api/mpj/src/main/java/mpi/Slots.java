package mpi;

import org.braidmpi.base.error.ArrayTooShort;
import org.braidmpi.base.error.ErrorClass;
import org.braidmpi.base.error.MpiError;
import org.braidmpi.datatype.type.Runs;
import org.jspecify.annotations.Nullable;

/** The slots of a reference array that a buffer, an offset, a count and a datatype of objects stand for. */
final class Slots {
    private final String name;
    private final @Nullable Object[] array;
    private final int[] places;

    Slots(String name, @Nullable Object buffer, long offset, long count, Datatype type) {
        if (count < 0) {
            throw new MpiError(
                    ErrorClass.COUNT, "the count of " + name + " is " + count + ", but must not be negative");
        }
        if (!type.holdsObjects()) {
            throw new MpiError(
                    ErrorClass.TYPE, "the datatype of " + name + " is made of " + type.base + ", not of OBJECT");
        }
        this.name = name;
        if (count == 0 || type.Size() == 0) {
            array = new Object[0];
            places = new int[0];
            return;
        }
        if (!(buffer instanceof Object[] objects)) {
            String what = buffer == null ? "null" : "a " + buffer.getClass().getSimpleName();
            throw new MpiError(ErrorClass.BUFFER, name + " is " + what + ", but OBJECT needs an array of references");
        }
        array = objects;
        places = places(offset, count, type);
    }

    private int[] places(long offset, long count, Datatype type) {
        if (count > Integer.MAX_VALUE / 2 / type.Size()) {
            throw new MpiError(
                    ErrorClass.COUNT, "the count of " + name + " is " + count + ", which makes over 2^30 objects");
        }
        long first = offset + type.layout.lowestByte(count);
        long last = offset + type.layout.highestByte(count) - 1;
        if (first < 0 || last >= array.length) {
            throw new ArrayTooShort(name + " has " + array.length + " elements, but a count of " + count
                    + " needs elements " + first + " to " + last);
        }
        int[] found = new int[(int) count * type.Size()];
        Runs runs = new Runs().start(type.layout, offset);
        for (int i = 0; i < found.length; i++) {
            found[i] = (int) runs.offset();
            runs.advance(1);
        }
        return found;
    }

    int size() {
        return places.length;
    }

    @Nullable
    Object[] read() {
        @Nullable Object[] objects = new Object[places.length];
        for (int i = 0; i < places.length; i++) {
            objects[i] = array[places[i]];
        }
        return objects;
    }

    /** There may be fewer objects than slots. */
    void write(@Nullable Object[] objects) {
        Class<?> component = array.getClass().getComponentType();
        for (int i = 0; i < objects.length; i++) {
            Object object = objects[i];
            if (object != null && !component.isInstance(object)) {
                throw new MpiError(
                        ErrorClass.TYPE,
                        name + " is " + MpiError.withArticle(array.getClass().getSimpleName())
                                + ", which cannot hold the " + object.getClass().getSimpleName() + " that arrived");
            }
            array[places[i]] = object;
        }
    }
}
