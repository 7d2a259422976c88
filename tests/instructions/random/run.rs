//! Runs a random program on seeded inputs.

use super::program::{ARENA_WORDS, Program, RESULT_WORDS};
use crate::sample::Rng;
use std::panic::{AssertUnwindSafe, catch_unwind};
use warplift::{AddressMode, Device, Engine, Error, Filter, Image, Kernel, Launch, ReadMode, Sampler, TexelType};

/// Room for the largest texture.
const TEXEL_WORDS: usize = 4096;

/// All that a program leaves behind.
#[derive(PartialEq)]
pub enum Outcome {
    Finished { results: Vec<u32>, arena: Vec<u32> },
    Stopped(String),
}

pub fn run(program: &Program, engine: Engine) -> Outcome {
    let (mut device, kernel) = crate::load(program.generation, &program.listing(), engine);
    let (traits, mut rng) = (program.traits, Rng(program.seed));
    let result_words = RESULT_WORDS * traits.threads();
    let [results, arena, texels] = [result_words, ARENA_WORDS, TEXEL_WORDS]
        .map(|words| device.upload(&(0..words).map(|_| rng.word()).collect::<Vec<_>>()).unwrap());
    bind_textures(&mut device, &kernel, texels, &mut rng);
    if !kernel.info().surfaces.is_empty() {
        let image = Image::array(arena, TexelType::U32, 1, [100, 40, 0]);
        device.bind_surface(kernel.module(), "surface", image).unwrap();
    }
    for _ in 0..traits.launches {
        let launch = Launch::new(traits.grid, traits.block).pointer(results).pointer(arena).arg(rng.word());
        match catch_unwind(AssertUnwindSafe(|| device.launch(&kernel, &launch))) {
            Ok(Ok(_)) => {}
            Ok(Err(Error::Fault(fault))) => {
                return Outcome::Stopped(format!("{} at {:x?}: {}", fault.kind, fault.site, fault.message));
            }
            Ok(Err(error)) => panic!("seed {}: {error}", program.seed),
            Err(_) => return Outcome::Stopped(format!("{engine:?} panicked")),
        }
    }
    Outcome::Finished {
        results: device.download(results, result_words).unwrap(),
        arena: device.download(arena, ARENA_WORDS).unwrap(),
    }
}

/// Binds `line` to plain memory and `image` to an array, each with any format and sampler.
fn bind_textures(device: &mut Device, kernel: &Kernel, texels: u64, rng: &mut Rng) {
    use AddressMode::{Border, Clamp, Mirror, Wrap};
    use TexelType::{F16, F32, I8, I16, U8, U16, U32};
    for name in ["line", "image"] {
        let texel = *rng.pick(&[F32, F32, F32, U32, U8, U8, I8, U16, I16, F16]);
        let channels = *rng.pick(&[1, 1, 2, 4]);
        let image = match name {
            "line" => Image::plain(texels, texel, channels, *rng.pick(&[1, 100, 1024])),
            _ => Image::array(texels, texel, channels, *rng.pick(&[[32, 32, 0], [37, 5, 0], [1, 1, 0], [100, 0, 0]])),
        };
        let mut sampler = Sampler::default();
        sampler.filter = *rng.pick(&[Filter::Point, Filter::Linear]);
        sampler.address = [(); 3].map(|()| *rng.pick(&[Clamp, Clamp, Wrap, Mirror, Border]));
        sampler.normalized = rng.one_in(3);
        sampler.read = *rng.pick(&[ReadMode::Element, ReadMode::Normalized]);
        device.bind_texture(kernel.module(), name, image, sampler).unwrap();
    }
}
