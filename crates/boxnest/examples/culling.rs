//! A camera pans over a level. In each frame it finds the sprites to draw whole, and those to clip.
//!
//! Run it with `cargo run -p boxnest --example culling`.

use boxnest::{Aabb, InnerIndex};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let sprite = |nth: u16| {
        Aabb::from_xywh_f32(f32::from(nth % 250) * 90.0, f32::from(nth / 250) * 70.0, 64.0, 48.0)
    };
    let sprites = InnerIndex::new((0..50_000).map(sprite).collect::<Result<Vec<_>, _>>()?)?;

    // The lists are reused, so that frames allocate nothing.
    let mut whole = Vec::new();
    let mut clipped = Vec::new();
    for frame in 0..5_u8 {
        let viewport =
            Aabb::from_cxcywh_f32(700.0 + 25.0 * f32::from(frame), 400.0, 1280.0, 720.0)?;
        sprites.within(&viewport, &mut whole);
        sprites.straddling(&viewport, &mut clipped);
        println!("frame {frame}: {} whole, {} to clip", whole.len(), clipped.len());
        if let Some(&first) = clipped.first() {
            println!("  sprite {first} is {}", viewport.check(&sprites.inners()[first as usize]));
        }
    }
    Ok(())
}
