extern "C" {
    fn greeting() -> *const std::os::raw::c_char;
}

fn main() {
    println!("{}", unsafe { std::ffi::CStr::from_ptr(greeting()) }.to_string_lossy());
}
