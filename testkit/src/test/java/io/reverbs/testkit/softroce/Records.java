package io.reverbs.testkit.softroce;

import java.nio.ByteBuffer;
import java.util.Random;
import java.util.zip.CRC32C;

/** The load: numbered records of many sizes, each starting with its number and the CRC32C of the rest. */
final class Records {
    /** The size of a record that is written to the receiver's grant, and announced by an empty message. */
    static final int WRITTEN_BYTES = 64 * 1024;

    private static final int HEADER_BYTES = Long.BYTES + Integer.BYTES;

    private Records() {}

    static byte[] message(long number) {
        return make(number, HEADER_BYTES + (int) (number * 7919 % (number % 4 == 0 ? 40_000 : 600)));
    }

    static byte[] make(long number, int size) {
        byte[] record = new byte[size];
        new Random(number).nextBytes(record);
        ByteBuffer.wrap(record).putLong(number).putInt(checksum(record));
        return record;
    }

    static void check(byte[] record, long expected) {
        ByteBuffer header = ByteBuffer.wrap(record);
        long number = header.getLong();
        Guest.check(number == expected, "record " + number + " came in place of " + expected);
        Guest.check(header.getInt() == checksum(record), "record " + number + " is damaged");
    }

    private static int checksum(byte[] record) {
        CRC32C crc = new CRC32C();
        crc.update(record, HEADER_BYTES, record.length - HEADER_BYTES);
        return (int) crc.getValue();
    }
}
