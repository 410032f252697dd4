package io.reverbs.engine.internal.loop;

/**
 * Equal blocks of a loop's registered memory, named by their offset in it. A holder gets another only while it has
 * less than twice what is free, so lanes to dead peers cannot take them all.
 */
public final class Blocks {
    private final int blockSize;
    private final long[] free;
    private int freeCount;

    public Blocks(long start, int count, int blockSize) {
        this.blockSize = blockSize;
        this.free = new long[count];
        for (int i = count - 1; i >= 0; i--) {
            give(start + (long) i * blockSize);
        }
    }

    public int blockSize() {
        return blockSize;
    }

    public boolean canSpare(int alreadyHeld) {
        return alreadyHeld < 2 * freeCount;
    }

    public boolean isScarce() {
        return 2 * freeCount <= free.length;
    }

    public long take() {
        return free[--freeCount];
    }

    public void give(long block) {
        free[freeCount++] = block;
    }
}
