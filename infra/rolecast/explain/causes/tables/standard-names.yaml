# Names in namespace std, with the standard and the libstdc++ that brought each.
- {names: 'prev next is_trivially_\w+ nullptr_t declval put_time get_time max_align_t align defaultfloat', standard: C++11, library: GCC 5}
- {names: 'make_unique exchange quoted c(begin|end) shared_lock shared_timed_mutex is_final (enable_if|decay|conditional|remove_\w+|underlying_type)_t (make_)?(index|integer)_sequence', standard: C++14, library: GCC 5}
- {names: 'size empty data apply any(_cast)? launder gcd lcm sample reduce make_optional visit get_if holds_alternative align_val_t uncaught_exceptions not_fn optional nullopt(_t)? variant monostate string_view byte clamp void_t invoke(_result(_t)?)? is_\w+_v (con|dis)junction(_v)? bool_constant scoped_lock shared_mutex in_place_t as_const', standard: C++17, library: GCC 7}
- {names: 'filesystem pmr (from|to)_chars (ex|in)clusive_scan transform_reduce', standard: C++17, library: GCC 9}
- {names: 'ssize erase_if midpoint lerp construct_at to_array bind_front is_constant_evaluated coroutine_\w+ suspend_\w+ countl_zero countr_zero bit_width span ranges views numbers bit_cast popcount endian remove_cvref(_t)? type_identity(_t)? jthread stop_token source_location same_as integral convertible_to strong_ordering atomic_ref barrier latch', standard: C++20, library: GCC 11}
- {names: 'v?format(_to|_string)? formatter', standard: C++20, library: GCC 13}
- {names: 'expected to_underlying unreachable byteswap print(ln)? generator stacktrace', standard: C++23, library: GCC 14}
