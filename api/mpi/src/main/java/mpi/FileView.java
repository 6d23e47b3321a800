package mpi;

/** The arguments of a {@link File#setView}. */
public final class FileView {
    private final long disp;
    private final Datatype etype;
    private final Datatype filetype;
    private final String datarep;

    /** Holds the given values. */
    public FileView(long disp, Datatype etype, Datatype filetype, String datarep) {
        this.disp = disp;
        this.etype = etype;
        this.filetype = filetype;
        this.datarep = datarep;
    }

    /** The byte of the file at which the view starts. */
    public long getDisp() {
        return disp;
    }

    /** The unit of offsets. */
    public Datatype getEType() {
        return etype;
    }

    /** The pattern of visible bytes. */
    public Datatype getFileType() {
        return filetype;
    }

    /** The name of the data's representation. */
    public String getDataRep() {
        return datarep;
    }
}
