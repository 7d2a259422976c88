//! Textures and surfaces of each shape, by reference and as objects. Each texel holds its own index.

use super::support::{Bench, KEPLER, PLAIN, Way, unit};
use warplift::{Engine, Image, Sampler, TexelType};

const TEXELS: u32 = 64;
/// The coordinates of thread `t` in a 4 by 4 by 4 image, and x in bytes.
const PLACE: &str = "and.b32 r1, t, 3; bfe.u32 r2, t, 2, 2; shr.u32 r3, t, 4; shl.b32 r4, r1, 2;";
const STORE: &str = "mad.wide.u32 out, t, 4, out; st.global.u32 [out], r0;";

pub fn trials() -> Vec<libtest_mimic::Trial> {
    trials![textures_are_fetched, surfaces_are_read_and_written].into()
}

fn image(bench: &mut Bench, size: [u32; 3], layers: u32) -> Image {
    let address = bench.device.upload(&Vec::from_iter(0..TEXELS)).unwrap();
    let mut image = Image::array(address, TexelType::U32, 1, size);
    image.layers = layers;
    image
}

/// Each way, with what puts the handle of `image` in `d0`. An object's handle is the first two words.
fn handles() -> [(Way, &'static str); 3] {
    [(PLAIN, "mov.u64 d0, image;"), (KEPLER, "mov.u64 d0, image;"), (KEPLER, "ld.global.u64 d0, [out]; bar.sync 0;")]
}

fn run(bench: &mut Bench, object: u64) -> Vec<u32> {
    let mut words = vec![object as u32, (object >> 32) as u32];
    words.resize(TEXELS as usize, 0);
    bench.run("k", 1, TEXELS, &words)
}

fn textures_are_fetched() {
    let reals = "cvt.rn.f32.u32 r1, r1; cvt.rn.f32.u32 r2, r2; cvt.rn.f32.u32 r5, r3; cvt.rn.f32.u32 r6, t;";
    let choose = "mov.u64 d1, other; setp.gt.u32 p0, t, 999; selp.b64 d0, d1, d0, p0;";
    for (before, fetch, size, layers) in [
        ("", "tex.3d.v4.u32.f32 {r0, _, _, _}, [d0, {r1, r2, r5, r5}]", [4, 4, 4], 0),
        (choose, "tex.3d.v4.u32.f32 {r0, _, _, _}, [d0, {r1, r2, r5, r5}]", [4, 4, 4], 0),
        (choose, "tex.level.a2d.v4.u32.f32 {r0, _, _, _}, [d0, {r3, r1, r2, r2}], 0.0", [4, 4, 0], 4),
        ("", "tex.grad.a2d.v4.u32.f32 {r0, _, _, _}, [d0, {r3, r1, r2, r2}], {0.0, 0.0}, {0.0, 0.0}", [4, 4, 0], 4),
        ("shr.u32 r3, t, 2;", "tex.a1d.v4.u32.f32 {r0, _, _, _}, [d0, {r3, r1}]", [4, 0, 0], 16),
        ("", "tex.1d.v4.u32.f32 {r0, _, _, _}, [d0, {r6}]", [64, 0, 0], 0),
    ] {
        for (way, handle) in handles() {
            let statements = format!("{handle} {PLACE} {reals} {before} {fetch}; {STORE}");
            let mut bench = Bench::new(&[&unit(".global .texref other, image;", &statements)], way, Engine::Interp);
            let image = image(&mut bench, size, layers);
            bench.device.bind_texture(&bench.module, "image", image, Sampler::default()).unwrap();
            let object = bench.device.create_texture_object(image, Sampler::default()).unwrap_or(0);
            assert_eq!(run(&mut bench, object), Vec::from_iter(0..TEXELS), "{way:?} {statements}");
        }
    }
}

fn surfaces_are_read_and_written() {
    for (before, geometry, place, size, layers) in [
        ("shl.b32 r4, t, 2;", "1d", "r4", [64, 0, 0], 0),
        ("shr.u32 r2, t, 2;", "2d", "r4, r2", [4, 16, 0], 0),
        ("", "3d", "r4, r2, r3, r3", [4, 4, 4], 0),
        ("shr.u32 r3, t, 2;", "a1d", "r3, r4", [4, 0, 0], 16),
        ("", "a2d", "r3, r4, r2, r2", [4, 4, 0], 4),
    ] {
        for (way, handle) in handles() {
            let statements = format!(
                "{handle} {PLACE} {before} suld.b.{geometry}.b32.trap {{r0}}, [d0, {{{place}}}]; add.u32 r5, r0, 100;
                sust.b.{geometry}.b32.clamp [d0, {{{place}}}], {{r5}}; suq.width.b32 r5, [image]; add.u32 r0, r0, r5;
                add.u32 r4, r4, 4096; suld.b.{geometry}.b32.zero {{r5}}, [d0, {{{place}}}]; add.u32 r0, r0, r5; {STORE}"
            );
            let mut bench = Bench::new(&[&unit(".global .surfref image;", &statements)], way, Engine::Interp);
            let image = image(&mut bench, size, layers);
            bench.device.bind_surface(&bench.module, "image", image).unwrap();
            let object = bench.device.create_surface_object(image).unwrap_or(0);
            assert_eq!(run(&mut bench, object), Vec::from_iter(size[0]..size[0] + TEXELS), "{way:?} {statements}");
            let stored = bench.device.download::<u32>(image.address, TEXELS as usize).unwrap();
            assert_eq!(stored, Vec::from_iter(100..100 + TEXELS), "{way:?} {statements}");
        }
    }
}
