//! Binds the library's references to its own functions when it is linked.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // A loader exports the same names. Without this, the table that it calls a driver through would lead back to itself.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg=-Wl,-Bsymbolic-functions");
    }
}
