package io.reverbs.verbs.ibverbs.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.reverbs.verbs.Access;
import io.reverbs.verbs.CompletionBatch;
import io.reverbs.verbs.Opcode;
import io.reverbs.verbs.ReceiveBatch;
import io.reverbs.verbs.RequestBatch;
import io.reverbs.verbs.SendBatch;
import io.reverbs.verbs.Status;
import io.reverbs.verbs.VerbsException;
import io.reverbs.verbs.ibverbs.DeviceInfo;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Puts every offset, size and constant of the bindings to the C compiler, with the installed headers. */
class LayoutTest {
    private static final String HEADERS = """
            #define _GNU_SOURCE
            #include <errno.h>
            #include <fcntl.h>
            #include <infiniband/verbs.h>
            #include <poll.h>
            #include <rdma/rdma_cma.h>
            #include <stddef.h>
            #include <sys/eventfd.h>
            #include <sys/mman.h>
            #include <sys/resource.h>
            """;

    private final List<String> claims = new ArrayList<>();

    @TempDir
    java.nio.file.Path folder;

    @BeforeEach
    void requireCompilerAndHeaders() throws InterruptedException {
        try {
            assumeTrue(compile("").isEmpty(), "needs the headers of libibverbs-dev and librdmacm-dev");
        } catch (IOException noCompiler) {
            abort("needs a C compiler named cc");
        }
    }

    @Test
    void theBindingsMatchTheHeaders() throws Exception {
        constants(Abi.class).forEach(this::claim);
        claim("EFD_NONBLOCK | EFD_CLOEXEC", Abi.O_NONBLOCK | Abi.O_CLOEXEC);
        for (Class<?> struct : Abi.class.getDeclaredClasses()) {
            String name =
                    struct.getSimpleName().replaceAll("(?<=.)(?=[A-Z])", "_").toLowerCase(Locale.ROOT);
            constants(struct)
                    .forEach((member, value) -> claim(
                            layout(
                                    name,
                                    member.equals("BYTES")
                                            ? ""
                                            : member.toLowerCase(Locale.ROOT).replace("__", ".")),
                            value));
        }
        constants(VerbsException.class).forEach(this::claim);
        assertThat(claims).hasSizeGreaterThan(150);
        assertThat(compile(String.join("\n", claims))).isEmpty();
    }

    @Test
    void theBatchesAreInTheNativeLayouts() throws Exception {
        for (String request : List.of("ibv_send_wr", "ibv_recv_wr")) {
            claimAll(RequestBatch.class, """
                    ID=%1$s:wr_id NEXT=%1$s:next SEGMENTS=%1$s:sg_list SEGMENT_COUNT=%1$s:num_sge
                    SEGMENT_ADDRESS=ibv_sge:addr SEGMENT_LENGTH=ibv_sge:length SEGMENT_KEY=ibv_sge:lkey
                    SEGMENT_BYTES=ibv_sge:""".formatted(request));
        }
        claimAll(ReceiveBatch.class, "BYTES=ibv_recv_wr:");
        claimAll(SendBatch.class, """
                FENCE=IBV_SEND_FENCE SIGNALLED=IBV_SEND_SIGNALED INLINE=IBV_SEND_INLINE BYTES=@ OPCODE=@opcode
                FLAGS=@send_flags IMMEDIATE=@imm_data IMMEDIATE=@invalidate_rkey REMOTE_KEY=@wr.rdma.rkey
                REMOTE_ADDRESS=@wr.rdma.remote_addr REMOTE_ADDRESS=@wr.atomic.remote_addr
                ATOMIC_OPERAND=@wr.atomic.compare_add ATOMIC_SWAP=@wr.atomic.swap ATOMIC_KEY=@wr.atomic.rkey
                BIND_WINDOW=@bind_mw.mw BIND_KEY=@bind_mw.rkey BIND_REGION=@bind_mw.bind_info.mr
                BIND_ADDRESS=@bind_mw.bind_info.addr BIND_LENGTH=@bind_mw.bind_info.length
                BIND_ACCESS=@bind_mw.bind_info.mw_access_flags""".replace("@", "ibv_send_wr:"));
        claimAll(CompletionBatch.class, """
                ID=@wr_id STATUS=@status OPCODE=@opcode LENGTH=@byte_len IMMEDIATE=@imm_data QUEUE_PAIR=@qp_num
                FLAGS=@wc_flags BYTES=@ OPCODE_RECEIVE=IBV_WC_RECV FLAG_IMMEDIATE=IBV_WC_WITH_IMM""".replace("@", "ibv_wc:"));
        claimAll(Access.class, """
                LOCAL_WRITE=@LOCAL_WRITE REMOTE_WRITE=@REMOTE_WRITE REMOTE_READ=@REMOTE_READ
                REMOTE_ATOMIC=@REMOTE_ATOMIC BIND_WINDOW=@MW_BIND""".replace("@", "IBV_ACCESS_"));
        assertThat(compile(String.join("\n", claims))).isEmpty();
    }

    @Test
    void theOrdinalsAreTheNativeCodes() throws Exception {
        claimOrdinals("IBV_WR_%s", """
                WRITE=RDMA_WRITE WRITE_WITH_IMMEDIATE=RDMA_WRITE_WITH_IMM SEND=SEND SEND_WITH_IMMEDIATE=SEND_WITH_IMM
                READ=RDMA_READ COMPARE_AND_SWAP=ATOMIC_CMP_AND_SWP FETCH_AND_ADD=ATOMIC_FETCH_AND_ADD
                INVALIDATE=LOCAL_INV BIND_WINDOW=BIND_MW""", Opcode.class);
        claim("IBV_WC_SUCCESS", Status.SUCCESS.ordinal());
        claimOrdinals("IBV_WC_%s_ERR", """
                LOCAL_LENGTH=LOC_LEN LOCAL_QP_OPERATION=LOC_QP_OP LOCAL_EEC_OPERATION=LOC_EEC_OP
                LOCAL_PROTECTION=LOC_PROT FLUSHED=WR_FLUSH WINDOW_BIND=MW_BIND BAD_RESPONSE=BAD_RESP
                LOCAL_ACCESS=LOC_ACCESS REMOTE_INVALID_REQUEST=REM_INV_REQ REMOTE_ACCESS=REM_ACCESS
                REMOTE_OPERATION=REM_OP RETRY_EXCEEDED=RETRY_EXC RNR_RETRY_EXCEEDED=RNR_RETRY_EXC
                LOCAL_RDD_VIOLATION=LOC_RDD_VIOL REMOTE_INVALID_RD_REQUEST=REM_INV_RD_REQ REMOTE_ABORT=REM_ABORT
                INVALID_EEC_NUMBER=INV_EECN INVALID_EEC_STATE=INV_EEC_STATE FATAL=FATAL
                RESPONSE_TIMEOUT=RESP_TIMEOUT GENERAL=GENERAL""", Status.class);
        claimOrdinals("IBV_GID_TYPE_%s", "INFINIBAND=IB ROCE_V1=ROCE_V1 ROCE_V2=ROCE_V2", DeviceInfo.Transport.class);
        claim("IBV_MTU_1024", Abi.mtuCode(1500));
        claim("IBV_MTU_4096", Abi.mtuCode(Abi.mtuBytes(5)));
        assertThat(compile(String.join("\n", claims))).isEmpty();
    }

    @Test
    void aWrongOffsetIsNoticed() throws Exception {
        claim(layout("ibv_wc", "status"), 12);
        assertThat(compile(claims.getFirst())).contains("status");
    }

    private void claim(String expression, int value) {
        claims.add("_Static_assert((%s) == %d, \"%1$s\");".formatted(expression, value));
    }

    private static String layout(String struct, String member) {
        return member.isEmpty() ? "sizeof(struct " + struct + ")" : "offsetof(struct " + struct + ", " + member + ")";
    }

    /** Takes {@code CONSTANT=struct:member}, {@code CONSTANT=struct:} or {@code CONSTANT=C_NAME}, for every constant. */
    private void claimAll(Class<?> type, String pairs) {
        Map<String, Integer> constants = constants(type);
        Set<String> claimed = new HashSet<>();
        for (String pair : pairs.split("\\s+", -1)) {
            String[] parts = pair.split("[=:]", -1);
            claimed.add(parts[0]);
            claim(parts.length == 2 ? parts[1] : layout(parts[1], parts[2]), constants.get(parts[0]));
        }
        assertThat(claimed).isEqualTo(constants.keySet());
    }

    private <E extends Enum<E>> void claimOrdinals(String pattern, String pairs, Class<E> type) {
        for (String pair : pairs.split("\\s+", -1)) {
            String[] parts = pair.split("=", -1);
            claim(pattern.formatted(parts[1]), Enum.valueOf(type, parts[0]).ordinal());
        }
    }

    private static Map<String, Integer> constants(Class<?> type) {
        Map<String, Integer> constants = new TreeMap<>();
        for (Field field : type.getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers()) && field.getType() == int.class) {
                field.setAccessible(true);
                try {
                    constants.put(field.getName(), field.getInt(null));
                } catch (IllegalAccessException e) {
                    throw new LinkageError(field.toString(), e);
                }
            }
        }
        return constants;
    }

    /** Returns the compiler's complaints. */
    private String compile(String source) throws IOException, InterruptedException {
        var probe = Files.writeString(folder.resolve("probe.c"), HEADERS + source + "\n");
        Process cc = new ProcessBuilder("cc", "-fsyntax-only", probe.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(cc.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return cc.waitFor() == 0 ? "" : "cc failed: " + output;
    }
}
