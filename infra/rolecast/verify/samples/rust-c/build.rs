// Compiles greeting.c as the crate `cc` would, which cannot be downloaded here.
fn main() {
    let script = r#"${CC:-cc} $CFLAGS -fPIC -c greeting.c && ${AR:-ar} rcs "$OUT_DIR/libgreeting.a" greeting.o"#;
    assert!(std::process::Command::new("sh").arg("-c").arg(script).status().unwrap().success());
    println!("cargo:rustc-link-search=native={}", std::env::var("OUT_DIR").unwrap());
    println!("cargo:rustc-link-lib=static=greeting");
}
