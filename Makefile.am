# The build tree has bin/ and libexec/benchgrind/ like an installation, so it runs in place.
AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) -DPKGLIBEXECDIR='"$(pkglibexecdir)"'
AM_CFLAGS = -std=c11 $(WARNING_FLAGS) $(SANITIZER_FLAGS) $(DEPS_CFLAGS)
ARFLAGS = cr
# The portable archive sets this, for the programs that have a process to themselves.
STATIC_LINK_FLAGS =
LDADD = libbenchgrind.a $(DEPS_LIBS) -lm

bin_PROGRAMS =
pkglibexec_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
CLEANFILES =
EXTRA_DIST = benchgrind.yaml docs scripts tests/cli tests/programs tests/released tests/run .ci .clang-format .clang-tidy

noinst_LIBRARIES = libbenchgrind.a
libbenchgrind_a_SOURCES =

tests_unit_unit_SOURCES =
tests_unit_unit_CFLAGS = $(AM_CFLAGS) $(CRITERION_CFLAGS)
tests_unit_unit_LDADD = $(LDADD) $(CRITERION_LIBS)
if HAVE_CRITERION
check_PROGRAMS += tests/unit/unit
endif

include parsers/model/Makemodule.am
include parsers/suite/Makemodule.am
include parsers/import/Makemodule.am
include parsers/regions/Makemodule.am
include parsers/Makemodule.am
include compare/Makemodule.am
include harness/process/Makemodule.am
include harness/native/Makemodule.am
include harness/simulate/Makemodule.am
include harness/frameworks/Makemodule.am
include harness/measure/Makemodule.am
include harness/git/Makemodule.am
include harness/store/Makemodule.am
include harness/include/Makemodule.am
include harness/tally/Makemodule.am
include harness/app/Makemodule.am
include harness/cli/Makemodule.am
include packaging/Makemodule.am

# Needs clang; see scripts/check/fuzz.
EXTRA_PROGRAMS = tests/fuzz/readers
tests_fuzz_readers_SOURCES = tests/fuzz/readers.c
tests_fuzz_readers_LDFLAGS = -fsanitize=fuzzer

check-local: all
	BUILD_DIR='$(abs_builddir)' $(srcdir)/tests/run
