package io.reverbs.checks;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.reverbs.verbs.ibverbs.Survey;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The lines of {@code docs/architecture.md}. */
class ArchitectureTest {
    /** Each may use those before it. */
    private static final List<String> LIBRARY = List.of("config", "verbs", "engine", "actors", "streams", "testkit");

    private static final List<String> PROGRAMS = List.of("samples", "benchmarks");
    private static final String INTERNAL = "io.reverbs..internal..";
    private static final Pattern THREADS_CLOCKS_AND_CHANCE = Pattern.compile(String.join(
            "|",
            "java\\.lang\\.(Thread|ThreadLocal|Thread\\$\\w+)\\.(?!currentThread).*",
            "java\\.lang\\.System\\.(nanoTime|currentTimeMillis|load.*)",
            "java\\.lang\\.Math\\.random",
            "java\\.time\\.(Clock\\..*|InstantSource\\..*|\\w+\\.now)",
            "java\\.util\\.(Timer|Random|SplittableRandom)\\..*",
            "java\\.security\\.SecureRandom\\..*",
            "java\\.util\\.concurrent\\.(Executors|\\w+PoolExecutor|ForkJoinPool|ThreadLocalRandom)\\..*",
            "java\\.util\\.concurrent\\.locks\\.LockSupport\\..*",
            "java\\.util\\.concurrent\\.Completable\\w+\\.(\\w+Timeout|delayedExecutor)"));
    private static final Pattern MUTABLE = Pattern.compile("java\\.lang\\.(ThreadLocal|StringBuilder)"
            + "|java\\.util\\.(concurrent\\.(atomic\\.)?)?(Atomic\\w+|\\w+(Map|Set|List|Queue|Deque|Adder|Random))");

    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("jmh_generated") && !location.contains("-tests.jar"))
            .importPackages("io.reverbs");

    @Test
    void eachModuleUsesOnlyThoseBeforeIt() {
        List<String> all = Stream.concat(LIBRARY.stream(), PROGRAMS.stream()).toList();
        assertThat(MAIN.stream().map(ArchitectureTest::module).distinct()).containsExactlyInAnyOrderElementsOf(all);
        for (int i = 0; i < all.size() - 1; i++) {
            noClasses()
                    .that(resideInAnyPackage(packages(all.subList(i, i + 1))))
                    .should()
                    .dependOnClassesThat(resideInAnyPackage(packages(all.subList(i + 1, all.size()))))
                    .check(MAIN);
        }
    }

    @Test
    void nothingBelowTheActorsKnowsPekko() {
        noClasses()
                .that(resideInAnyPackage(packages(List.of("config", "verbs", "engine"))))
                .should()
                .dependOnClassesThat(resideInAnyPackage("org.apache.pekko..", "scala.."))
                .check(MAIN);
    }

    @Test
    void theEngineKnowsNoProviderAndMakesNoNativeCall() {
        noClasses()
                .that(resideInAPackage("io.reverbs.engine.."))
                .should()
                .dependOnClassesThat(resideInAnyPackage(
                        "io.reverbs.verbs.ibverbs..",
                        "io.reverbs.verbs.soft..",
                        "java.nio.channels..",
                        "java.nio.file.."))
                .orShould()
                .dependOnClassesThat()
                .haveNameMatching("java\\.lang\\.foreign\\.(Linker|SymbolLookup|FunctionDescriptor)")
                .check(MAIN);
    }

    @Test
    void theEngineHasNoThreadNoClockAndNoChanceOfItsOwn() {
        noClasses()
                .that(resideInAPackage("io.reverbs.engine.."))
                .should()
                .accessTargetWhere(
                        describe("is a thread, a clock or a source of chance", ArchitectureTest::takesOverTimeOrChance))
                .check(MAIN);
    }

    @Test
    void onlyTheClassThatChoosesTheProviderKnowsWhichRuns() {
        noClasses()
                .that(resideInAnyPackage(packages(List.of("actors", "streams"))))
                .and()
                .doNotHaveSimpleName("SystemEnvironment")
                .should()
                // A survey tells of the host, such as its locked-memory limit, and is no part of a running provider.
                .dependOnClassesThat(resideInAnyPackage("io.reverbs.verbs.ibverbs..", "io.reverbs.verbs.soft..")
                        .and(not(equivalentTo(Survey.class))))
                .check(MAIN);
    }

    @Test
    void samplesAndBenchmarksUseThePublicApiOnly() {
        noClasses()
                .that(resideInAnyPackage(packages(PROGRAMS)))
                .and()
                .resideOutsideOfPackage("io.reverbs.benchmarks.micro..")
                .should()
                .dependOnClassesThat(resideInAPackage(INTERNAL))
                .check(MAIN);
    }

    @Test
    void thePublicApiShowsNoScalaTypeAndNoInternalType() {
        var hidden = resideInAnyPackage("scala..", "..scaladsl..", INTERNAL);
        List<JavaClass> api = MAIN.stream()
                .filter(type -> LIBRARY.contains(module(type)) && !hidden.test(type) && isPublic(type))
                .toList();
        Stream<String> supertypes = api.stream()
                .filter(type -> Stream.concat(type.getSuperclass().stream(), type.getInterfaces().stream())
                        .map(JavaType::getAllInvolvedRawTypes)
                        .flatMap(Set::stream)
                        .anyMatch(hidden))
                .map(JavaClass::getName);
        Stream<String> members = api.stream()
                .flatMap(type -> type.getMembers().stream())
                .filter(member -> isVisible(member.getModifiers()))
                .filter(member -> member.getAllInvolvedRawTypes().stream().anyMatch(hidden))
                .map(JavaMember::getFullName);

        assertThat(api).isNotEmpty();
        assertThat(Stream.concat(supertypes, members)).isEmpty();
    }

    @Test
    void everyStaticFieldIsFinal() {
        fields().that().areStatic().should().beFinal().check(MAIN);
    }

    @Test
    void noStaticFieldStartsAsAMutableContainer() {
        noClasses()
                .should()
                .accessTargetWhere(describe(
                        "makes a mutable container in a static initialiser",
                        access -> access.getOrigin().getName().equals("<clinit>")
                                && MUTABLE.matcher(access.getTargetOwner().getName())
                                        .matches()))
                .check(MAIN);
    }

    private static boolean isPublic(JavaClass type) {
        return isVisible(type.getModifiers())
                && type.getEnclosingClass().map(ArchitectureTest::isPublic).orElse(true);
    }

    private static boolean isVisible(Set<JavaModifier> modifiers) {
        return modifiers.contains(JavaModifier.PUBLIC) || modifiers.contains(JavaModifier.PROTECTED);
    }

    private static boolean takesOverTimeOrChance(JavaAccess<?> access) {
        boolean usesCommonPool = access.getName().endsWith("Async")
                && !access.getTarget().getFullName().endsWith("Executor)");
        String target = access.getTargetOwner().getName() + "." + access.getName();
        return usesCommonPool || THREADS_CLOCKS_AND_CHANCE.matcher(target).matches();
    }

    private static String module(JavaClass type) {
        return type.getPackageName().split("\\.", -1)[2];
    }

    private static String[] packages(List<String> modules) {
        return modules.stream().map(module -> "io.reverbs." + module + "..").toArray(String[]::new);
    }
}
