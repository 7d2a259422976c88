//! Every kind of module: containers, assembly and source. Tests that need clang are here, where they can show as skipped.

/// A trial for each function, named after it.
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        [$(libtest_mimic::Trial::test(concat!(module_path!(), "::", stringify!($test)).trim_start_matches("modules::"), || {
            $test();
            Ok(())
        })),*]
    };
}

mod assembly;
mod checks;
mod containers;
mod debugger;
mod guides;
mod hosts;
mod opencl;
mod ptx;
mod source;
#[path = "../cli/support.rs"]
#[expect(dead_code, reason = "the command line's tests use the rest")]
mod support;

fn main() -> std::process::ExitCode {
    let trials = [
        containers::trials(),
        assembly::trials(),
        source::trials(),
        opencl::trials(),
        ptx::trials(),
        checks::trials(),
        debugger::trials(),
        guides::trials(),
    ]
    .into_iter()
    .flatten()
    .collect();
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code()
}
