AC_PREREQ([2.69])
AC_INIT([benchgrind], [0.1.0])
AC_CONFIG_SRCDIR([harness/cli/Makemodule.am])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects serial-tests tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_RANLIB
AM_PROG_AR
AC_CANONICAL_HOST

PKG_CHECK_MODULES([DEPS],
    [glib-2.0 >= 2.70 jansson >= 2.11 yaml-0.1 libRmath libunwind-ptrace libunwind-generic libdw libelf],
    [], [AC_MSG_ERROR([$DEPS_PKG_ERRORS
On Debian and Ubuntu, scripts/install-deps installs what is missing.])])
AC_CHECK_LIB([pfm], [pfm_initialize], [DEPS_LIBS="$DEPS_LIBS -lpfm"], [AC_MSG_ERROR([libpfm4 is missing])])
PKG_CHECK_MODULES([CRITERION], [criterion], [have_criterion=yes], [have_criterion=no])
AM_CONDITIONAL([HAVE_CRITERION], [test "$have_criterion" = yes])

# Not through CFLAGS: the launcher must stay small, and a Valgrind tool cannot link a sanitizer.
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
    [SANITIZER_FLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZER_FLAGS])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_FLAGS="-Wall -Wextra"
AS_IF([test "$enable_werror" = yes], [WARNING_FLAGS="$WARNING_FLAGS -Werror"])
AC_SUBST([WARNING_FLAGS])

AC_CHECK_PROG([CMARK], [cmark-gfm], [cmark-gfm])
AM_CONDITIONAL([MAKE_MANUALS], [test -n "$CMARK" && test "$cross_compiling" = no])
AS_IF([test -z "$CMARK"], [AC_MSG_WARN([cmark-gfm is missing, so there will be no manual pages])])

AC_ARG_VAR([RELEASE_REPOSITORY], [the web address of the repository whose releases have this build, for init --ci])
AC_DEFINE_UNQUOTED([RELEASE_REPOSITORY], ["$RELEASE_REPOSITORY"], [Where this build is published, if that is known.])

BENCHGRIND_TALLY

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
