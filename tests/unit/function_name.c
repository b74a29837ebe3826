#include "parsers/function_name.h"
#include "parsers/short_name.h"

#include <criterion/criterion.h>
#include <glib.h>
#include <string.h>

Test(function_name, outlasts_what_changes_from_build_to_build)
{
    static const struct {
        const char *symbol, *name;
        struct function_traits traits;
    } cases[] = {
        {"fill.isra.0", "fill", {0}},
        {"fill.constprop.12.isra.3", "fill", {0}},
        {"fill.lto_priv.0", "fill", {0}},
        {"fill.__uniq.2281.llvm.77", "fill", {0}},
        {"fill.part.0", "fill", {.piece = PIECE_BODY}},
        {"fill.part.0.cold", "fill", {.piece = PIECE_COLD}},
        {"fill.cold.1'2", "fill", {.piece = PIECE_COLD, .reentered = true}},
        {"memcpy@@GLIBC_2.14", "memcpy", {0}},
        {"a::f(int) [clone .isra.0] [clone .cold]'12", "a::f(int)", {.piece = PIECE_COLD, .reentered = true}},
        {"a::f(int) (.llvm.123)", "a::f(int)", {0}},
        {"_ZN4shop4Cart3addEl.part.0", "shop::Cart::add(long)", {.piece = PIECE_BODY}},
        {"_Znwm@@GLIBCXX_3.4", "operator new(unsigned long)", {0}},
        {"_ZN4core3fmt5write17h0123456789abcdefE.llvm.99", "core::fmt::write", {0}},
        {"core::fmt::write::h0123456789abcdef", "core::fmt::write", {0}},
        {"_RNvCs1234_4shop5total", "shop::total", {0}},
        {"0x00000000000011f0'2", "0x00000000000011f0", {.reentered = true, .unnamed = true}},
        {"???", "???", {.unnamed = true}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct function_traits traits;
        g_autofree char *name = function_name_normalise(cases[i].symbol, &traits);
        cr_assert_str_eq(name, cases[i].name);
        cr_assert(traits.piece == cases[i].traits.piece && traits.reentered == cases[i].traits.reentered &&
                      traits.unnamed == cases[i].traits.unnamed,
                  "%s", cases[i].symbol);
    }
}

Test(function_name, leaves_other_names_alone)
{
    static const char *const names[] = {
        "main.part",    "main.init.0",   "f",        "i",       "_start", "_Z",    ".cold", "'2", "",
        "(below main)", "<T as Fn<'a>>", "read@plt", "a::hash", "f(...)", "0xygen"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct function_traits traits;
        g_autofree char *name = function_name_normalise(names[i], &traits);
        cr_assert_str_eq(name, names[i]);
        cr_assert_not(traits.unnamed || traits.reentered || traits.piece, "%s", name);
    }
}

Test(function_name, matches_what_people_type)
{
    static const struct {
        const char *name, *typed;
        bool matches;
    } cases[] = {
        {"int shop::Cart<int>::add(long) const", "add", true},
        {"int shop::Cart<int>::add(long) const", "Cart::add", true},
        {"int shop::Cart<int>::add(long) const", "shop::Cart<int>::add", true},
        {"shop::add(long)", "add(long)", true},
        {"shop::add(long)", "add(int)", false},
        {"(anonymous namespace)::EQ(void*, void*)", "EQ", true},
        {"Key::operator<(Key const&) const", "Key::operator<", true},
        {"Less::operator()(int, int) const", "operator()", true},
        {"Text::size[abi:cxx11]()", "size", true},
        {"<shop::Cart as core::fmt::Display>::fmt", "fmt", true},
        {"main.(*Cart).add", "add", true},
        {"quick_add", "add", false},
        {"add::inner()", "add", false},
        {"f(add)", "add", false},
        {"add", "", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_assert_eq(function_name_matches(cases[i].name, cases[i].typed), cases[i].matches, "%s for %s",
                     cases[i].typed, cases[i].name);
}

Test(function_name, is_shortened_to_its_scopes_and_its_own_name)
{
    static const char *const cases[][2] = {
        {"int shop::Cart<int>::add(long) const", "shop::Cart::add"},
        {"std::pair<int, long> const& shop::pick<std::less<void>, ((1)>(2))>(int (*)(int)) const &", "shop::pick"},
        {"(anonymous namespace)::EQ(void*, void*)", "EQ"},
        {"void (anonymous namespace)::run<int>(int)", "run"},
        {"Key::operator<(Key const&) const", "Key::operator<"},
        {"bool std::operator< <char>(Text<char> const&, char const*)", "std::operator<"},
        {"bool std::operator==<char>(Text<char> const&, char const*)", "std::operator=="},
        {"Box<&Key::operator> >::operator->() const", "Box::operator->"},
        {"operator new[](unsigned long)", "operator new[]"},
        {"Key::operator unsigned long() const", "Key::operator unsigned long"},
        {"total(int) const::{lambda(int)#1}::operator()(int) const", "total::{lambda#1}::operator()"},
        {"Text::size[abi:cxx11]()", "Text::size"},
        {"decltype ({parm#1}.size()) count<Text>(Text&)", "count"},
        {"std::__cxx11::basic_string<char>::~basic_string()", "std::basic_string::~basic_string"},
        {"cooperator<int>(int)", "cooperator"},
        {"<shop::Cart<T> as core::fmt::Display>::fmt", "shop::Cart::fmt"},
        {"<&mut shop::Cart<fn(u8) -> u8>>::add::<u8>", "shop::Cart::add"},
        {"<T as alloc::slice::ConvertVec>::to_vec", "alloc::slice::ConvertVec::to_vec"},
        {"shop::<impl core::ops::Add<u8> for shop::Cart>::add::{{closure}}", "shop::Cart::add::{{closure}}"},
        {"core::ptr::drop_in_place<alloc::vec::Vec<(u8, [u8; 4])>>", "core::ptr::drop_in_place"},
        {"main.(*Cart[...]).add", "main.(*Cart[...]).add"},
        {"example.org/shop/cart.Sum[go.shape.int,a/b.T]", "cart.Sum"},
        {"long shop.Cart.<init>(int, java.lang.String[])", "shop.Cart.<init>"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = function_name_shorten(cases[i][0]);
        cr_assert_str_eq(name, cases[i][1]);
    }
    static const char *const whole[] = {"total.<locals>.<genexpr>",
                                        "<module>",
                                        "[unnamed code in a (1).so]",
                                        "(below main)",
                                        "get size",
                                        "f<int",
                                        "operator",
                                        ""};
    for (size_t i = 0; i < G_N_ELEMENTS(whole); i++) {
        g_autofree char *name = function_name_shorten(whole[i]);
        cr_assert_str_eq(name, whole[i]);
    }
}

Test(function_name, of_any_characters_is_shortened_to_something_no_longer)
{
    static const char *const pieces[] = {
        "<", ">", "(", ")", "[", "]", "::", " ", "a", "operator", " as ", "impl ", "-"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        g_autoptr(GString) name = g_string_new(NULL);
        for (int count = 1 + i % 12; count > 0; count--)
            g_string_append(name, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autofree char *shortened = function_name_shorten(name->str);
        cr_assert(*shortened && strlen(shortened) <= name->len, "%s", name->str);
    }
}
