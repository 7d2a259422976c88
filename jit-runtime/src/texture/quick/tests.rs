use super::*;
use crate::texture::sample::{self, Place};
use crate::{AddressMode, Image};

struct Random(u64);

impl Random {
    fn next(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        (self.0 >> 32) as u32
    }

    fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.next() as usize % from.len()]
    }

    fn image(&mut self) -> Image {
        use TexelType::*;
        let size = self.pick(&[
            [1, 0, 0],
            [37, 0, 0],
            [65_536, 0, 0],
            [8193, 1, 0],
            [13, 7, 0],
            [1, 1, 1],
            [9, 4, 6],
            [4096, 2, 0],
            [8192, 0, 0],
            [8, 16, 4],
        ]);
        let mut image =
            Image::array(0, self.pick(&[U8, I8, U16, I16, U32, I32, F32, F32]), self.pick(&[1, 2, 4]), size);
        image.plain = size[1] == 0 && self.pick(&[false, false, true]);
        image.pitch = self.pick(&[None, Some(image.row_bytes() + 5)]).filter(|_| !image.plain);
        image
    }

    fn sampler(&mut self) -> Sampler {
        use AddressMode::*;
        Sampler {
            filter: self.pick(&[Filter::Point, Filter::Linear]),
            address: [(); 3].map(|()| self.pick(&[Clamp, Wrap, Mirror, Border])),
            normalized: self.pick(&[false, true]),
            read: self.pick(&[ReadMode::Element, ReadMode::Normalized]),
            ..Sampler::default()
        }
    }

    /// Places inside, neighbouring texels, or a mixture of ties, ordinary places and any bits at all.
    fn coordinate(&mut self, read: Read, side: u32, normalized: bool) -> Lanes<u32> {
        let (in_a_row, first) = (self.pick(&[false, true]), self.next() % side);
        let margin = self.pick(&[None, None, Some(0.0), Some(0.5)]);
        std::array::from_fn(|lane| {
            let share = self.next() as f32 / u32::MAX as f32;
            let anywhere = (self.next() as f32 / u32::MAX as f32 * 5.0 - 2.0) * side as f32;
            let texels = match (in_a_row, self.next() % 8) {
                (_, kind) if let Some(margin) = margin => {
                    let inside = margin + share * (side as f32 - 2.0 * margin);
                    if kind < 3 { (inside * 512.0).floor() / 512.0 } else { inside }
                }
                (true, _) => (first + lane as u32) as f32 + 0.75,
                (_, 0) => return self.next(),
                (_, 1) => return self.pick(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1e-40, -1e-30]).to_bits(),
                (_, 2 | 3) => (anywhere * 512.0).round() / 512.0,
                _ => anywhere,
            };
            match read {
                Read::Fetch => texels as i32 as u32,
                _ => (texels / if normalized { side as f32 } else { 1.0 }).to_bits(),
            }
        })
    }
}

#[test]
fn short_paths_give_the_same_bits_as_the_general_one() {
    let mut random = Random(1);
    let mut memory: Vec<u32> = (0..1 << 18).map(|_| random.next()).collect();
    let mut compared = 0;
    for round in 0..20_000 {
        let (image, sampler, read) = (random.image(), random.sampler(), random.pick(&[Read::Fetch, Read::Sample]));
        // SAFETY: the largest image fills `memory`, which outlasts the view.
        let view = unsafe { View::at(image, memory.as_mut_ptr().cast()) };
        let lanes = image.sides().map(|side| random.coordinate(read, side, sampler.normalized));
        let given = random.pick(&[1, 2, 3]);
        let coordinates = [0, 1, 2].map(|axis| (axis < given).then_some(&lanes[axis]));
        let (mut quick, mut general) = ([Row([7; _]); 4], Default::default());
        if Quick::new(view, &sampler).is_some_and(|it| it.read(read, &coordinates, &mut quick)) {
            sample::read(&view, &sampler, read, &Place { coordinates, layer: None, offsets: None }, &mut general);
            assert_eq!(quick, general, "round {round}: {image:?} {sampler:?} {coordinates:x?}");
            compared += 1;
        }
    }
    assert!(compared > 10_000 || !Host::detect().has_avx2());
}
