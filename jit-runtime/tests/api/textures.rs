//! Textures and surfaces, where the corpus's recordings don't reach.

use crate::support::Code::Fermi;
use crate::support::Rig;
use warplift_jit_runtime::{Engine, Filter, Image, ReadMode, Sampler, TexelType};

#[test]
fn a_surface_reduction_has_the_sign_of_the_surface() {
    use TexelType::{I32, U32};
    for (operation, texel, expected) in [("MIN", I32, -5), ("MIN", U32, 7), ("MAX", I32, 7), ("MAX", U32, -5)] {
        for engine in [Engine::Interp, Engine::Jit] {
            let code =
                format!(".surface s --- .surface s, 0; MOV32I R6, -0x5; SURED.1D.P.{operation}.TRAP R6, R0, 0x0");
            let mut rig = Rig::new(Fermi(&code), |options| options.engine = engine);
            rig.device.write(rig.out, &[7]).unwrap();
            rig.device.bind_surface(rig.kernel.module(), "s", Image::array(rig.out, texel, 1, [4, 0, 0])).unwrap();
            rig.launch(1, 1).unwrap();
            assert_eq!(rig.results()[0] as i32, expected, "{operation} of {texel:?}");
        }
    }
}

#[test]
fn srgb_colours_are_decoded_before_they_are_filtered() {
    let decode = |byte: u8| match f64::from(byte) / 255.0 {
        low @ ..=0.04045 => low / 12.92,
        high => ((high + 0.055) / 1.055).powf(2.4),
    };
    let texels = [[0, 10, 128, 128], [255, 11, 200, 64]];
    // Thread n reads at n / 2, so thread 1 is on the first texel and thread 2 is between the two.
    let code = ".texture t --- .texture t, 0; I2F.F32.U32 R5, R0; FMUL R5, R5, 0.5; TEX.T R8, R5, 0x0, 0x0, 1D, 0xf;
        IMAD R3, R0, 0xc, R3; ST.128 [R3], R8";
    let mut rig = Rig::new(Fermi(code), |_| ());
    rig.device.write(rig.input, texels.as_flattened()).unwrap();
    let mut sampler = Sampler::default();
    (sampler.srgb, sampler.read, sampler.filter) = (true, ReadMode::Normalized, Filter::Linear);
    let image = Image::array(rig.input, TexelType::U8, 4, [2, 0, 0]);
    rig.device.bind_texture(rig.kernel.module(), "t", image, sampler).unwrap();
    rig.launch(1, 4).unwrap();
    let results = rig.device.download::<[f32; 4]>(rig.out, 4).unwrap();
    for channel in 0..4 {
        let value = |texel: [u8; 4]| if channel == 3 { f64::from(texel[3]) / 255.0 } else { decode(texel[channel]) };
        let [first, second] = texels.map(value);
        for (result, expected) in results[1..].iter().zip([first, (first + second) / 2.0, second]) {
            assert!((f64::from(result[channel]) - expected).abs() < 1e-6, "{results:?}");
        }
    }
}
