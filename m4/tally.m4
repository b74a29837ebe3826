# _TALLY_LINKS(BODY, EXTRA_FLAGS, IF_SO, IF_NOT): links a minimal Valgrind tool that also holds BODY.
AC_DEFUN([_TALLY_LINKS], [
    tally_saved_CFLAGS=$CFLAGS tally_saved_LDFLAGS=$LDFLAGS tally_saved_LIBS=$LIBS
    CFLAGS="$TALLY_CPPFLAGS $TALLY_CFLAGS" LDFLAGS="$TALLY_LDFLAGS $2" LIBS=$TALLY_LIBS
    AC_LINK_IFELSE([AC_LANG_SOURCE([[
        #include "pub_tool_basics.h"
        #include "pub_tool_tooliface.h"
        static void start(void) {}
        VG_DETERMINE_INTERFACE_VERSION(start)
        $1]])], [$3], [$4])
    CFLAGS=$tally_saved_CFLAGS LDFLAGS=$tally_saved_LDFLAGS LIBS=$tally_saved_LIBS
])

# _TALLY_WRAP(FEATURE, SYMBOLS): turns FEATURE on if the linker can send Valgrind's calls of all SYMBOLS through us.
# Where a link without the wrapper succeeds too, Valgrind makes no call that the linker sees.
AC_DEFUN([_TALLY_WRAP], [
    AC_MSG_CHECKING([whether tally can wrap $2])
    tally_$1=yes
    for tally_symbol in $2; do
        _TALLY_LINKS([void __real_$tally_symbol(void); void __wrap_$tally_symbol(void) { __real_$tally_symbol(); }],
            [-Wl,--wrap=$tally_symbol], [], [tally_$1=no])
        _TALLY_LINKS([], [-Wl,--wrap=$tally_symbol], [tally_$1=no])
    done
    AC_MSG_RESULT([$tally_$1])
    AS_IF([test "$tally_$1" = yes], [
        TALLY_CPPFLAGS="$TALLY_CPPFLAGS -DTALLY_$1"
        for tally_symbol in $2; do
            tally_wrap_flags="$tally_wrap_flags -Wl,--wrap=$tally_symbol"
        done])
])

# _TALLY_FIND: sets the TALLY_ flags, or sets tally_obstacle to the reason why tally cannot be built.
AC_DEFUN([_TALLY_FIND], [
    TALLY_PLATFORM=$($PKG_CONFIG --variable=platform valgrind)
    tally_arch=$($PKG_CONFIG --variable=arch valgrind)
    tally_prefix=$($PKG_CONFIG --variable=prefix valgrind)
    tally_libdir=$($PKG_CONFIG --variable=libdir valgrind)
    tally_version=$($PKG_CONFIG --modversion valgrind)

    TALLY_CPPFLAGS="$($PKG_CONFIG --cflags valgrind | sed 's/\(^\| \)-I/\1-isystem /g') -DVGO_linux=1"
    TALLY_CPPFLAGS="$TALLY_CPPFLAGS -DVGA_$tally_arch=1 -DVGP_${tally_arch}_linux=1 -DVGPV_${tally_arch}_linux_vanilla=1"
    TALLY_CFLAGS="-std=gnu11 -O2 -g -fno-strict-aliasing -fno-builtin -fno-stack-protector -fno-pie -fno-sanitize=all"
    TALLY_LDFLAGS="-static -no-pie -nodefaultlibs -nostartfiles -u _start -Wl,-z,noexecstack"
    TALLY_LDFLAGS="$TALLY_LDFLAGS -Wl,-Ttext-segment=$($PKG_CONFIG --variable=valt_load_address valgrind)"
    TALLY_LIBS=$($PKG_CONFIG --libs valgrind)
    AS_IF([test -f "$tally_libdir/valgrind/libgcc-sup-$TALLY_PLATFORM.a"],
        [TALLY_LIBS="$TALLY_LIBS -lgcc-sup-$TALLY_PLATFORM"])

    for tally_folder in "$tally_prefix/libexec" "$tally_libdir" "$tally_prefix/lib"; do
        tally_preload=$tally_folder/valgrind/vgpreload_core-$TALLY_PLATFORM.so
        AS_IF([test -z "$TALLY_PRELOAD" && test -f "$tally_preload"], [TALLY_PRELOAD=$tally_preload])
    done

    AS_CASE([$host_cpu/$TALLY_PLATFORM],
        [x86_64/amd64-linux], [TALLY_NARROW_PLATFORM=x86-linux],
        [aarch64/arm64-linux], [TALLY_NARROW_PLATFORM=arm-linux TALLY_CFLAGS="$TALLY_CFLAGS -mno-outline-atomics"],
        [tally_obstacle="it runs on x86-64 and arm64, but this is $host_cpu with a Valgrind for $TALLY_PLATFORM"])
    AS_IF([test -n "$tally_obstacle"], [],
        [test -z "$TALLY_PRELOAD"], [tally_obstacle="no vgpreload_core-$TALLY_PLATFORM.so is under $tally_prefix"],
        [_TALLY_LINKS([], [], [], [tally_obstacle="a tool does not link with Valgrind's libraries, which RPM systems have in valgrind-tools-devel; see config.log"])])
])

# _TALLY_CORE: the schedule cannot do without these private symbols of Valgrind's; see harness/tally/run/core.h.
AC_DEFUN([_TALLY_CORE], [
    tally_wrap_flags=
    _TALLY_WRAP([MOVES_PROGRAM], [vgPlain_load_ELF])
    _TALLY_WRAP([SCHEDULES], [vgPlain_nuke_all_threads_except])
    for tally_symbol in vgPlain_release_BigLock vgPlain_acquire_BigLock vgPlain_is_exiting vgPlain_do_sys_sigprocmask \
        vgPlain_do_sys_sigaction vgModuleLocal_get_linux_syscall_entry; do
        _TALLY_LINKS([extern char $tally_symbol; char *used = &$tally_symbol;], [], [], [tally_SCHEDULES=no])
    done
    AS_IF([test "$tally_SCHEDULES" = no], [tally_obstacle="Valgrind $tally_version lacks parts of its scheduler that tally uses"])
])

# _TALLY_SHORTCUTS: each use of a private symbol of Valgrind's saves time, and tally counts the same without it.
AC_DEFUN([_TALLY_SHORTCUTS], [
    _TALLY_WRAP([SKIPS_SYMBOLS], [vgPlain_di_notify_mmap])
    _TALLY_WRAP([SKIPS_CHECKS], [sanityCheckIRSB])
    # Splicing relies on how VEX encodes a few instructions and on the registers it leaves free, which no link shows.
    _TALLY_LINKS([extern char vgPlain_tt_fast; char *table = &vgPlain_tt_fast;], [], [tally_table=yes], [tally_table=no])
    AS_IF([test "$tally_arch/$tally_table" = amd64/yes && $PKG_CONFIG --exists 'valgrind < 3.28'],
        [_TALLY_WRAP([SPLICES], [LibVEX_Translate emit_AMD64Instr cprop_BB do_deadcode_BB])])
])

AC_DEFUN([BENCHGRIND_TALLY], [
    AC_REQUIRE([AM_PROG_AS])
    AC_REQUIRE([AC_PROG_LN_S])
    AC_REQUIRE([PKG_PROG_PKG_CONFIG])
    AC_ARG_ENABLE([tally], [AS_HELP_STRING([--disable-tally], [do not build the tally engine])])
    AC_ARG_ENABLE([tally-shortcuts],
        [AS_HELP_STRING([--disable-tally-shortcuts], [build tally without splicing and other short cuts (slower)])])

    tally_obstacle=
    AS_IF([test "$enable_tally" = no], [tally_obstacle="--disable-tally was given"],
        [! $PKG_CONFIG --exists 'valgrind >= 3.19'],
        [tally_obstacle="pkg-config finds no Valgrind 3.19 or later (package valgrind on Debian, valgrind-tools-devel on RPM systems)"],
        [_TALLY_FIND])
    AS_IF([test -z "$tally_obstacle"], [_TALLY_CORE])

    AS_IF([test -z "$tally_obstacle"], [
        AS_IF([test "$enable_tally_shortcuts" != no], [_TALLY_SHORTCUTS])
        TALLY_LDFLAGS="$TALLY_LDFLAGS$tally_wrap_flags"
        AC_DEFINE_UNQUOTED([TALLY_PLATFORM], ["$TALLY_PLATFORM"], [Valgrind's name for the platform of tally.])
        AC_DEFINE_UNQUOTED([TALLY_VALGRIND_VERSION], ["$tally_version"], [The Valgrind that tally is linked with.])
        AC_MSG_NOTICE([tally will be built for $TALLY_PLATFORM with Valgrind $tally_version])
        AS_IF([$PKG_CONFIG --exists 'valgrind >= 3.28'],
            [AC_MSG_WARN([tally was never tested with Valgrind $tally_version, only with 3.19 to 3.27; run "make check"])])
    ], [test "$enable_tally" = yes], [AC_MSG_ERROR([tally cannot be built: $tally_obstacle])],
    [AC_MSG_WARN([tally will not be built, so cachegrind is the default engine: $tally_obstacle])])

    AM_CONDITIONAL([HAVE_TALLY], [test -z "$tally_obstacle"])
    AM_CONDITIONAL([TALLY_SPLICES], [test "$tally_SPLICES" = yes])
    AC_SUBST([TALLY_PLATFORM])
    AC_SUBST([TALLY_NARROW_PLATFORM])
    AC_SUBST([TALLY_PRELOAD])
    AC_SUBST([TALLY_CPPFLAGS])
    AC_SUBST([TALLY_CFLAGS])
    AC_SUBST([TALLY_LDFLAGS])
    AC_SUBST([TALLY_LIBS])
])
