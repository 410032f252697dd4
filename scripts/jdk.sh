# shellcheck shell=sh
# Finds a JDK 25 and starts it. Sourced by the launchers, in the checkout and in the archive.

JVM_FLAGS='--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow'

fail() {
  printf 'reverbs: %s\n' "$*" >&2
  exit 1
}

# Reads the version from the `release` file, which is far quicker than asking the JVM.
is_jdk_25() {
  [ -x "$1/bin/java" ] && [ -x "$1/bin/javac" ] &&
    grep -Eqs '^JAVA_VERSION="(2[5-9]|[3-9][0-9])' "$1/release"
}

# Exports JAVA_HOME, or returns 1.
find_jdk() {
  on_path=$(readlink -f "$(command -v java)" 2>/dev/null) || true
  for candidate in "${JAVA_HOME:-}" "${on_path%/bin/java}" /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* \
    /opt/*jdk* /Library/Java/JavaVirtualMachines/*/Contents/Home /opt/homebrew/opt/openjdk*/libexec/*/Contents/Home \
    "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/* "${CONDA_PREFIX:-}/lib/jvm"; do
    if is_jdk_25 "$candidate"; then
      export JAVA_HOME="$candidate"
      return
    fi
  done
  return 1
}

require_jdk() {
  find_jdk || fail "found no JDK 25 or newer in JAVA_HOME, on the PATH or in the usual places.
Install one (your system's openjdk-25-jdk package, or from https://adoptium.net) and set JAVA_HOME to its folder."
}

# exec_java CLASS_PATH MAIN_CLASS [ARGUMENT]...
exec_java() {
  # In the C locale, or one that is not installed, the JVM cannot open a file whose name is not ASCII.
  if [ "$(locale charmap 2>/dev/null)" = ANSI_X3.4-1968 ]; then export LC_ALL=C.UTF-8; fi
  set -f
  # shellcheck disable=SC2086 # Both hold several words.
  exec "$JAVA_HOME/bin/java" $JVM_FLAGS ${JAVA_OPTS:-} -cp "$@"
}
