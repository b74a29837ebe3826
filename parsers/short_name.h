/* A function's name as a person would say it. */
#pragma once

/*
 * Drops the return type, template arguments and parameters of a normalised C++, Rust, Go or Java name:
 * "int shop::Cart<int>::add(long) const" and "<shop::Cart<T> as core::ops::Add>::add" both give "shop::Cart::add".
 * Other names, such as Python's "total.<locals>.<genexpr>", stay as they are.
 */
char *function_name_shorten(const char *name);
