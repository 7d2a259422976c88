//! Assembling PTX and running its kernels.

use warplift::{Arch, Binary, Device, Engine, Launch, LoadedModule, Options, Profile};
use warplift_toolchain::{Assembler, CompileOptions};

/// One way to assemble.
#[derive(Clone, Copy, Debug)]
pub struct Way {
    pub arch: Arch,
    pub max_registers: Option<u32>,
    pub opt_level: u8,
}

pub const PLAIN: Way = Way { arch: Arch(20), max_registers: None, opt_level: 3 };
pub const CAPPED: Way = Way { max_registers: Some(16), ..PLAIN };
pub const UNOPTIMISED: Way = Way { opt_level: 0, ..PLAIN };
pub const KEPLER: Way = Way { arch: Arch(30), ..PLAIN };
pub const EVERY_WAY: [Way; 4] = [PLAIN, CAPPED, UNOPTIMISED, KEPLER];

pub fn cubin(units: &[&str], way: Way) -> Vec<u8> {
    let mut options = CompileOptions::default();
    (options.max_registers, options.opt_level, options.cache) = (way.max_registers, way.opt_level, false);
    let cubin = Assembler::find().unwrap().assemble(units, way.arch, options.pointer_width, &options);
    cubin.unwrap_or_else(|error| panic!("{way:?}: {error}"))
}

/// A device with one module on it.
pub struct Bench {
    pub device: Device,
    pub module: LoadedModule,
}

impl Bench {
    pub fn new(units: &[&str], way: Way, engine: Engine) -> Bench {
        let mut options = Options::default();
        (options.engine, options.threads, options.cache) = (engine, 1, None);
        let mut device = Device::new(Profile::default_for(way.arch.0), options).unwrap();
        let module = Binary::from_bytes(&cubin(units, way)).unwrap().load_image(0, way.arch).unwrap();
        Bench { module: device.load(module).unwrap(), device }
    }

    /// Runs a kernel whose only parameter points to some words, and gives what it leaves in them.
    pub fn run(&mut self, kernel: &str, blocks: u32, threads: u32, words: &[u32]) -> Vec<u32> {
        let (entry, buffer) = (self.module.kernel(kernel).unwrap(), self.device.upload(words).unwrap());
        let launched = self.device.launch(&entry, &Launch::new([blocks, 1, 1], [threads, 1, 1]).pointer(buffer));
        launched.unwrap_or_else(|error| panic!("{kernel}: {error}"));
        let words = self.device.download(buffer, words.len()).unwrap();
        self.device.free(buffer).unwrap();
        words
    }
}

/// A unit with a kernel `k`, in which `t` is the thread's index and `out` points to the words.
pub fn unit(declarations: &str, statements: &str) -> String {
    format!(
        ".version 6.0\n.target sm_30\n.address_size 64\n{declarations}
        .visible .entry k(.param .u64 words) {{
            .reg .b32 t, r<16>; .reg .b64 out, d<8>; .reg .b16 h<4>; .reg .pred p<12>;
            mov.u32 t, %tid.x; ld.param.u64 out, [words];
            {statements}
        }}"
    )
}
