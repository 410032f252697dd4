package io.reverbs.benchmarks.harness;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;

/** What a process has used since it began, over all its threads. */
record Usage(long cpuNanos, long allocatedBytes, long compileMillis) {
    static Usage ofThisProcess() {
        return new Usage(
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime(),
                ((ThreadMXBean) ManagementFactory.getThreadMXBean()).getTotalThreadAllocatedBytes(),
                ManagementFactory.getCompilationMXBean().getTotalCompilationTime());
    }

    Usage plus(Usage other) {
        return new Usage(
                cpuNanos + other.cpuNanos, allocatedBytes + other.allocatedBytes, compileMillis + other.compileMillis);
    }
}
