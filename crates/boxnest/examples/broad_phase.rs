//! The broad phase of a physics engine. Each body has a tight box, and a fat one with room to move, so
//! that the engine's tree needs mending only for the bodies that have left theirs.
//!
//! Run it with `cargo run -p boxnest --example broad_phase`.

use boxnest::Aabb;
use boxnest::batch::{self, Select};
use glam::{Vec2, vec2};

/// The min corner and the max corner, as glam's `to_array` gives them.
type Corners = [[f32; 2]; 2];

const HALF_SIZE: Vec2 = vec2(8.0, 12.0);
const ROOM: f32 = 4.0;

struct Body {
    position: Vec2,
    velocity: Vec2,
}

impl Body {
    fn corners(&self, room: f32) -> Corners {
        let reach = HALF_SIZE + room;
        [(self.position - reach).to_array(), (self.position + reach).to_array()]
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let level = Aabb::new(0.0, 0.0, 5000.0, 4000.0)?;
    let body = |nth: u16| Body {
        position: vec2(f32::from(nth % 250), f32::from(nth / 250)) * 20.0 + 10.0,
        velocity: Vec2::from_angle(nth.into()) * f32::from(nth % 7),
    };
    let mut bodies: Vec<_> = (0..50_000).map(body).collect();
    let mut fat: Vec<_> = bodies.iter().map(|body| body.corners(ROOM)).collect();

    // The lists are used again, so that frames allocate nothing.
    let mut tight = Vec::new();
    let mut moved = Vec::new();
    let mut in_camera = Vec::new();
    let mut gone = Vec::new();
    for frame in 0..8_u8 {
        for body in &mut bodies {
            body.position += body.velocity;
        }
        tight.clear();
        tight.extend(bodies.iter().map(|body| body.corners(0.0)));

        // A body whose position has become NaN gets no verdict, so it cannot pass unseen.
        let invalid = batch::select(&fat, &tight, Select::Outside, &mut moved)?;
        assert_eq!(invalid, 0, "the simulation has blown up");
        for &nth in &moved {
            fat[nth as usize] = bodies[nth as usize].corners(ROOM);
        }

        let camera = Aabb::from_cxcywh_f32(700.0 + 25.0 * f32::from(frame), 400.0, 1280.0, 720.0)?;
        batch::select(&camera, &tight, Select::Contained, &mut in_camera)?;
        batch::select(&level, &tight, Select::Disjoint, &mut gone)?;
        println!(
            "frame {frame}: {} left their fat boxes, {} lie wholly in the camera, {} have left the level",
            moved.len(),
            in_camera.len(),
            gone.len()
        );
    }
    Ok(())
}
