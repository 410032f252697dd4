package io.reverbs.benchmarks;

import io.reverbs.benchmarks.harness.Benchmark;
import io.reverbs.benchmarks.harness.Workload;
import io.reverbs.benchmarks.peers.AeronIpc;
import io.reverbs.benchmarks.peers.Artery;
import io.reverbs.benchmarks.peers.NettyEpoll;
import io.reverbs.benchmarks.peers.PekkoTcp;
import io.reverbs.benchmarks.peers.Perftest;
import io.reverbs.benchmarks.peers.RcPingpong;
import io.reverbs.benchmarks.peers.TcpFloor;
import io.reverbs.benchmarks.reverbs.ReverbsSubject;
import io.reverbs.benchmarks.reverbs.Workloads;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Everything that can be named on the command line, in the order of the table. */
final class Catalog {
    private Catalog() {}

    /** What the table runs unless others are named. Reads and writes have peers only on an RDMA device. */
    static List<Workload> tableWorkloads() {
        List<Workload> workloads = new ArrayList<>(Workload.REQUEST_REPLY);
        if (new ReverbsSubject.Ibverbs().available()) {
            workloads.addAll(List.of(Workloads.WRITE, Workloads.READ));
        }
        workloads.add(Workloads.SCALE);
        return workloads;
    }

    static Map<String, Benchmark> subjects() {
        Map<String, Benchmark> subjects = new LinkedHashMap<>();
        subjects.put("reverbs-tcp", new ReverbsSubject.Tcp());
        subjects.put("reverbs-shm", new ReverbsSubject.SharedMemory());
        subjects.put("reverbs-ibverbs", new ReverbsSubject.Ibverbs());
        subjects.put("artery", new Artery());
        subjects.put("pekko-tcp", new PekkoTcp());
        subjects.put("netty", new NettyEpoll());
        subjects.put("tcp-floor", new TcpFloor());
        subjects.put("aeron-ipc", new AeronIpc());
        subjects.put("perftest-send", new Perftest("send"));
        subjects.put("perftest-write", new Perftest("write"));
        subjects.put("perftest-read", new Perftest("read"));
        subjects.put("rc-pingpong", new RcPingpong());
        return subjects;
    }

    static Map<String, Workload> workloads() {
        Map<String, Workload> workloads = new LinkedHashMap<>();
        Workload.REQUEST_REPLY.forEach(workload -> workloads.put(workload.name(), workload));
        Workloads.ALL.forEach(workload -> workloads.put(workload.name(), workload));
        return workloads;
    }

    static Benchmark subject(String name) {
        return find("subject", subjects(), name);
    }

    static Workload workload(String name) {
        return find("workload", workloads(), name);
    }

    private static <T> T find(String kind, Map<String, T> known, String name) {
        T found = known.get(name);
        if (found == null) {
            throw new IllegalArgumentException(
                    "no " + kind + " is called '" + name + "'; choose from " + String.join(", ", known.keySet()));
        }
        return found;
    }
}
