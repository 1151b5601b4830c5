//! Measures L_π of Assumption 1, for a policy that has no formula.
//!
//! In L1 a function is steepest where mass moves between just two states. So such segments are drawn at random, and each is
//! halved again and again, keeping the half on which the policy changes more.

use crate::numeric::{DEFAULT_SEED, Rng};

const SEGMENTS: usize = 512;
const MOST_NUMBERS: usize = 1 << 22;
/// Slopes are read on segments no shorter than this, since on shorter ones single precision would pass for steepness.
const SHORTEST: f64 = 1e-3;
/// A change of this size that is left after this many halvings is a jump.
const JUMP: f64 = 1e-4;
const HALVINGS: usize = 30;

struct Segment {
    states: [usize; 2],
    /// The mass that the two states share, and the first one's at each end.
    shared: f64,
    ends: [f64; 2],
}

/// The largest ‖π(b) − π(b′)‖₁ / ‖b − b′‖₁ that is found, which is infinite at a jump. `ask` answers dense beliefs.
pub fn steepest_slope(states: usize, actions: usize, ask: &dyn Fn(&[f64]) -> Vec<f64>) -> f64 {
    if states < 2 {
        return 0.0;
    }
    let mut rng = Rng::stream(DEFAULT_SEED, 7);
    let mut beliefs = vec![0.0; SEGMENTS.min(MOST_NUMBERS / states) * states];
    let mut segments: Vec<Segment> =
        beliefs.chunks_exact_mut(states).map(|belief| drawn(belief, &mut rng)).collect();
    let mut at = |segments: &[Segment], share: f64| {
        for (belief, Segment { states, shared, ends }) in beliefs.chunks_exact_mut(states).zip(segments) {
            let first = ends[0] + share * (ends[1] - ends[0]);
            (belief[states[0]], belief[states[1]]) = (first, (shared - first).max(0.0));
        }
        ask(&beliefs)
    };
    let mut answers = [at(&segments, 0.0), at(&segments, 1.0)];
    let (mut steepest, mut largest) = (0.0_f64, 0.0_f64);
    for _ in 0..HALVINGS {
        largest = 0.0;
        for (index, middle) in at(&segments, 0.5).chunks_exact(actions).enumerate() {
            let changes = answers.each_ref().map(|end| {
                end[index * actions..].iter().zip(middle).map(|(p, q)| (p - q).abs()).sum::<f64>()
            });
            let (kept, ends) = (usize::from(changes[1] > changes[0]), &mut segments[index].ends);
            ends[1 - kept] = (ends[0] + ends[1]) / 2.0;
            answers[1 - kept][index * actions..][..actions].copy_from_slice(middle);
            let length = 2.0 * (ends[1] - ends[0]);
            steepest = steepest.max(if length >= SHORTEST { changes[kept] / length } else { 0.0 });
            largest = largest.max(changes[kept]);
        }
    }
    if largest > JUMP { f64::INFINITY } else { steepest }
}

/// Fills in a belief on a few states, and picks two states to move mass between.
fn drawn(belief: &mut [f64], rng: &mut Rng) -> Segment {
    let count = belief.len();
    let first = rng.below(count);
    let (second, shared) = ((first + 1 + rng.below(count - 1)) % count, 0.1 + 0.9 * rng.uniform());
    let others = 1 + rng.below(count.min(8));
    (0..others).for_each(|_| belief[rng.below(count)] += (1.0 - shared) / others as f64);
    let shared = shared + belief[first] + belief[second];
    let ends = [rng.uniform() - 0.5, rng.uniform() + 0.5].map(|share| shared * share.clamp(0.0, 1.0));
    Segment { states: [first, second], shared, ends }
}
