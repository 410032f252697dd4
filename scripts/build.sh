# shellcheck shell=sh
# Builds the checkout in $root when it has to. Sourced after jdk.sh.
# shellcheck disable=SC2154 # The caller sets root.

# is_current CLASS_PATH_FILE SOURCES: Maven writes the file after it compiles, so the file dates the build.
# SOURCES is `main`, or `.` for tests too.
is_current() (
  [ -s "$1" ] || return 1
  # Folders count as well, since removing a file changes only its folder.
  [ -z "$(find "$root/pom.xml" "$root"/*/pom.xml "$root"/*/src/"$2" "$root/samples/cluster" \
    -newer "$1" 2>/dev/null | head -n 1)" ] || return 1
  set -f
  IFS=:
  # shellcheck disable=SC2013 # The entries are split at colons.
  for entry in $(cat "$1"); do
    [ -e "$entry" ] || return 1
    case $entry in
      # Another build has since added or removed classes.
      "$root"/*) [ -z "$(find "$entry" -type d -newer "$1")" ] || return 1 ;;
      # In a copied checkout the entries still point at the original.
      */target/classes | */target/*.jar) return 1 ;;
    esac
  done
)

# build_unless_current CLASS_PATH_FILE SOURCES MAVEN_ARGUMENT...
build_unless_current() (
  # One build at a time. A lock on a file that is only read leaves nothing in the checkout.
  if command -v flock >/dev/null; then flock 9; fi
  is_current "$1" "$2" && return
  shift 2
  [ -w "$root" ] || fail "$root needs a build but is read-only; run this once as a user who can write there"
  command -v mvn >/dev/null || fail "building needs Maven 3.8 or newer, and there is no mvn on the PATH"
  echo 'reverbs: building' >&2
  cd "$root" || exit
  mvn --batch-mode --quiet -P'!lint' "$@" >&2 </dev/null 9<&- || fail 'the build failed'
) 9<"$root/pom.xml"
