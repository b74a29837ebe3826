# Real projects under git, from Debian's sources, which are downloaded from the system's mirror without root.
# BZIP2_SOURCE may name an unpacked copy of bzip2.

# shellcheck disable=SC2034 # used by those scripts
benchgrind=$(realpath "${BUILD_DIR:-$(dirname "$0")/../../build}/bin/benchgrind")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset CI GITHUB_ACTIONS GITLAB_CI
export LC_ALL=C GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=$work/gitconfig
printf '[user]\nname = test\nemail = test@example.org\n[gc]\nauto = 0\n' >"$GIT_CONFIG_GLOBAL"

# download PACKAGE FOLDER
download() {
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)")
    mkdir -p "$work/lists/partial" "$work/cache" "$2"
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Label: Debian' 'Component: main' |
        sort -u >"$work/sources.list"
    "${apt[@]}" update
    (cd "$work" && "${apt[@]}" source --download-only "$1")
    tar -xf "$work/$1"_*.orig.tar.?z --no-same-owner --strip-components 1 -C "$2"
}

# Leaves the caller in the work tree, with one commit on main.
make_project() {
    if [ -n "${BZIP2_SOURCE-}" ]; then cp -r "$BZIP2_SOURCE" "$work/bzip2"; else download bzip2 "$work/bzip2"; fi
    cd "$work/bzip2" || return
    cat sample?.ref >input
    cat >benchgrind.yaml <<'END'
build: make bzip2
benchmarks:
  - name: compress-${level}
    command: ./bzip2 -${level} -c input
    params: {level: [1, 9]}
  - name: decompress
    command: ./bzip2 -dc sample1.bz2 sample2.bz2 sample3.bz2
END
    git init -q -b main
    git add -A
    git commit -qm Import
    git init -q --bare -b main "$work/remote.git"
    git remote add origin "file://$work/remote.git"
    git push -q origin main
}
