//! Kepler's shuffles against a GPU's, and its textures and surfaces by reference and as objects.

use warplift::{Device, Engine, Image, Kernel, Launch, Sampler, TexelType};
use warplift_decoder::Generation;

const ENGINES: [Engine; 2] = [Engine::Interp, Engine::Jit];

fn load(directives: &str, code: &str, engine: Engine) -> (Device, Kernel) {
    crate::load(Generation::Kepler, &format!(".arch sm_30\n{directives}\n{code}\nEXIT\n").replace("; ", "\n"), engine)
}

/// One line of `shuffles.txt`.
struct Recording {
    mode: &'static str,
    mask: u32,
    lane: u32,
    step: u32,
    control: u32,
    /// Each lane's value, with its predicate at bit 8.
    outcomes: Vec<u32>,
}

impl Recording {
    fn parse(line: &'static str) -> Recording {
        let hex = |text: &str| u32::from_str_radix(text, 16).unwrap();
        let words: Vec<_> = line.split(' ').collect();
        let [mask, lane, step, control, valid] = [1, 2, 3, 4, 5].map(|index| hex(words[index]));
        let outcomes = (0..32).map(|lane| hex(&words[6][2 * lane..][..2]) | (valid >> lane & 1) << 8).collect();
        Recording { mode: words[0], mask, lane, step, control, outcomes }
    }

    /// Stores the outcomes as row `index`. Odd rows have immediates where those fit, and a guard in place of a branch.
    fn code(&self, index: usize) -> String {
        let Recording { mode, mask, lane, step, control, .. } = *self;
        let is_odd = index % 2 == 1;
        let asked = if is_odd && step == 0 && lane < 32 { lane.to_string() } else { "R5".into() };
        let bound = if is_odd && control < 1 << 13 { control.to_string() } else { "R6".into() };
        let shuffle = format!("SHFL.{mode} P1, R7, R3, {asked}, {bound}");
        let masked = match is_odd {
            true => format!("@P0 {shuffle}"),
            false => format!("SSY joined{index}; @!P0 NOP.S; {shuffle}; NOP.S; joined{index}:"),
        };
        format!(
            "MOV32I R5, {lane}; IMAD32I R5, R0, {step}, R5; MOV32I R6, {control:#x}; MOV R7, RZ; \
             PSETP.AND.AND P1, pt, pt, pt, !pt; LOP32I.AND R8, R4, {mask:#x}; ISETP.NE.AND P0, pt, R8, RZ, pt; \
             {masked}; @P1 IADD R7, R7, 256; ST [R2+{}], R7\n",
            128 * index
        )
    }
}

#[test]
fn shuffles_give_what_a_gpu_gave() {
    let lines = include_str!("shuffles.txt").lines().filter(|line| !line.starts_with('#'));
    let recordings: Vec<_> = lines.map(Recording::parse).collect();
    let start = "S2R R0, SR_LaneId; ISCADD R2, R0, c [0] [0x140], 2; IADD R3, R0, 100; S2R R4, SR_EqMask\n";
    for (batch, engine) in recordings.chunks(32).flat_map(|batch| ENGINES.map(|engine| (batch, engine))) {
        let code: String = batch.iter().enumerate().map(|(index, recording)| recording.code(index)).collect();
        let (mut device, kernel) = load(".kernel k; .params 8", &format!("{start}{code}"), engine);
        let out = device.allocate(128 * 32).unwrap();
        device.launch(&kernel, &Launch::new([1; 3], [32, 1, 1]).pointer(out)).unwrap();
        let found = device.download::<u32>(out, 32 * 32).unwrap();
        for (index, (recording, row)) in batch.iter().zip(found.chunks(32)).enumerate() {
            assert_eq!(row, recording.outcomes, "{engine:?}: {}", recording.code(index));
        }
    }
}

#[test]
fn textures_are_read_by_reference_and_as_objects() {
    // The parameters are the results and an object, whose handle is read both in place and from a register.
    let code = "S2R R0, SR_Tid_X; ISCADD R2, R0, c [0] [0x140], 4; MOV R8, c [0] [0x148]; MOV R9, R0; \
                TLD.LZ R4, R0, 0x54, 1D, 0x1; TLD.LZ R5, R0, 0x52, 1D, 0x1; TLD.B.LZ R6, R8, 0x1fff, 1D, 0x1; \
                MOV R7, RZ; TEXDEPBAR 0; ST.128 [R2], R4";
    for engine in ENGINES {
        let (mut device, kernel) = load(".texture t; .kernel k; .params 8, 8; .texture t, 0x54", code, engine);
        let [first, second] =
            [[1u32, 2], [30, 40]].map(|texels| Image::plain(device.upload(&texels).unwrap(), TexelType::U32, 1, 2));
        device.bind_texture(kernel.module(), "t", first, Sampler::default()).unwrap();
        let (object, out) =
            (device.create_texture_object(second, Sampler::default()).unwrap(), device.allocate(32).unwrap());
        device.launch(&kernel, &Launch::new([1; 3], [2, 1, 1]).pointer(out).arg(object)).unwrap();
        assert_eq!(device.download::<u32>(out, 8).unwrap(), [1, 30, 30, 0, 2, 40, 40, 0]);
        device.destroy_texture_object(object).unwrap();
        assert!(device.destroy_texture_object(object).is_err());
    }
}

/// NVIDIA's sequences, with the descriptor in R8 to R15, the coordinates in R0 to R2, and the address left in R4 and R5.
const CLAMP: &str = "SHL R0, R0, 2; SUCLAMP.SD.R4 pt, R0, R0, R10, 0; SUCLAMP.SD.R1 pt, R1, R1, R12, 0; \
                     SUCLAMP.SD.R1 P1, R2, R2, R14, 0";
const DEEP: &str = "IMADSP.U16H0.U16H0.U16H0 R3, R2, R15, R1; IMADSP.U32.U16H0.U16H0 R3, R3, R11, R0; \
                    SUBFM.3D P0, R4, R0, R1, R2; SUEAU R5, R3, R4, R8";
const LAYERED: &str = "IMADSP.SD R3, R1, R11, R0; SUBFM P0, R4, R0, R1, R3; SUEAU R5, R3, R4, R8; \
                       IMADSP.U32.U24.U32 R5, R13, R2, R5; PSETP.OR.AND P0, pt, pt, P0, P1";

#[test]
fn surfaces_are_written_by_reference_and_as_objects() {
    const SIZE: [u32; 3] = [37, 19, 3];
    let by_reference: String =
        (0..8).map(|word| format!("MOV R{}, c [0] [{}]; ", 8 + word, 0x150 + 4 * word)).collect();
    let as_object = "MOV R6, c [0] [0x140]; LD.128 R8, [R6]; LD.128 R12, [R6+16]; ";
    let place = "S2R R0, SR_Tid_X; S2R R1, SR_CTAid_X; S2R R2, SR_CTAid_Y; ISCADD R7, R2, R1, 8; ISCADD R7, R7, R0, 8";
    let update = "SULDGA.B.Z.U8 R6, [R4], R9, P0; IADD R7, R7, R6; SUSTGA.B.IGN.U8 [R4], R9, R7, P0";
    let index = |n: u32| (n % SIZE[0]) | (n / SIZE[0] % SIZE[1]) << 8 | (n / SIZE[0] / SIZE[1]) << 16;
    let expected: Vec<u32> = (0..SIZE.iter().product()).map(|n| index(n) + 1).collect();
    for (engine, describe) in ENGINES.into_iter().flat_map(|engine| [(engine, &by_reference[..]), (engine, as_object)])
    {
        for address in [DEEP, LAYERED] {
            let code = format!("{describe}{place}; {CLAMP}; {address}; {update}");
            let (mut device, kernel) = load(".surface s; .kernel k; .params 8; .surface s, 0x54", &code, engine);
            let texels = device.upload(&vec![1u32; expected.len()]).unwrap();
            let mut image = Image::array(texels, TexelType::U32, 1, SIZE);
            if address == LAYERED {
                (image.size[2], image.layers) = (0, SIZE[2]);
            }
            device.bind_surface(kernel.module(), "s", image).unwrap();
            let object = device.create_surface_object(image).unwrap();
            // It reaches past the surface on every axis.
            device.launch(&kernel, &Launch::new([21, 4, 1], [40, 1, 1]).arg(object)).unwrap();
            assert!(device.download::<u32>(texels, expected.len()).unwrap() == expected, "{engine:?}: {code}");
        }
    }
}
