//! The tuned cover and filters against plain loops, on data that reaches each of their paths.

use beliefcover::{
    LogOptions, LoggedBeliefsRequest, Model, ModelArrays, Progress, cover, logged_beliefs, read_log,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

/// A distribution in which a share of the states has mass, of very different sizes.
fn distribution(rng: &mut Pcg32, states: usize, density: f64) -> Vec<f64> {
    let mut weights: Vec<f64> =
        (0..states).map(|_| f64::from(rng.random_bool(density)) * rng.random::<f64>().powi(4)).collect();
    weights[rng.random_range(0..states)] += 0.1;
    normalized(weights)
}

fn normalized(weights: Vec<f64>) -> Vec<f64> {
    let sum: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / sum).collect()
}

#[track_caller]
fn assert_cover_is_brute_forces(points: &[Vec<f64>], epsilon: f64) -> usize {
    let distance =
        |a: usize, b: u32| points[a].iter().zip(&points[b as usize]).map(|(x, y)| (x - y).abs()).sum::<f64>();
    let mut centers = Vec::new();
    for row in 0..points.len() {
        if centers.iter().all(|&center| distance(row, center) > epsilon) {
            centers.push(row as u32);
        }
    }
    let nearest = |row| {
        let rivals = centers.iter().map(|&center| distance(row, center)).zip(0..);
        rivals.fold((f64::INFINITY, 0), |best, rival| if rival < best { rival } else { best })
    };
    let (distances, assignment): (Vec<f64>, Vec<u32>) = (0..points.len()).map(nearest).unzip();
    let found = cover(&points.concat(), points[0].len(), epsilon, Progress::none()).unwrap();
    assert_eq!((&found.centers, found.assignment), (&centers, assignment));
    assert_eq!(found.radius, distances.into_iter().fold(0.0, f64::max));
    centers.len()
}

#[test]
fn a_cover_of_many_tiles_is_that_of_brute_force() {
    let mut rng = Pcg32::seed_from_u64(1);
    for (states, density, epsilon) in
        [(2, 1.0, 1e-4), (3, 1.0, 0.04), (8, 1.0, 0.4), (67, 1.0, 1.1), (200, 0.02, 1.5)]
    {
        let mut points: Vec<_> = (0..1000).map(|_| distribution(&mut rng, states, density)).collect();
        assert!(assert_cover_is_brute_forces(&points, epsilon) > 100);
        // Rows may sum to 1 only within 1%.
        for point in &mut points {
            let scale = rng.random_range(0.991..1.009);
            point.iter_mut().for_each(|mass| *mass *= scale);
        }
        assert_cover_is_brute_forces(&points, epsilon);
    }
}

#[test]
fn ties_and_distances_of_exactly_epsilon_fall_as_in_brute_force() {
    let mut rng = Pcg32::seed_from_u64(2);
    for (states, repeats) in [(5, 1), (9, 1), (5, 7)] {
        let mut on_grid = || {
            let mut counts = vec![0.0; states];
            (0..10).for_each(|_| counts[rng.random_range(0..states)] += 0.1);
            counts.iter().flat_map(|mass| vec![mass / repeats as f64; repeats]).collect()
        };
        let points: Vec<Vec<f64>> = (0..600).map(|_| on_grid()).collect();
        for epsilon in [0.0, 0.2, 0.4, 0.6, 2.0] {
            assert_cover_is_brute_forces(&points, epsilon);
        }
    }
}

#[test]
fn states_that_are_equal_at_first_may_part_at_any_row() {
    let mut rng = Pcg32::seed_from_u64(3);
    let mut points = Vec::new();
    for blocks in [1, 2, 3, 7, 90] {
        for _ in 0..100 {
            let masses = distribution(&mut rng, blocks, 1.0);
            points.push(normalized((0..90).map(|state| masses[state * blocks / 90]).collect()));
        }
        assert_cover_is_brute_forces(&points, 0.1);
    }
}

/// Rows of which about a third repeat the one before, since those are stored once.
fn table(rng: &mut Pcg32, rows: usize, columns: usize, density: f64) -> Vec<Vec<f64>> {
    let mut table = vec![distribution(rng, columns, density)];
    for row in 1..rows {
        table.push(if rng.random_bool(0.3) {
            table[row - 1].clone()
        } else {
            distribution(rng, columns, density)
        });
    }
    table
}

#[test]
fn the_beliefs_along_a_log_are_those_of_the_textbook_filter() {
    let mut rng = Pcg32::seed_from_u64(4);
    // Each kind of batch filter, with and without a table of likelihoods. The last observation is never emitted.
    for (states, symbols, density) in
        [(1, 3, 1.0), (2, 4, 0.6), (7, 4, 0.5), (256, 4, 0.05), (300, 4, 0.002), (300, 900, 0.02)]
    {
        let mut emissions = || {
            let rows = table(&mut rng, states, 3, 0.7);
            rows.into_iter().map(|row| [row, vec![0.0; symbols - 3]].concat()).collect::<Vec<_>>()
        };
        let (first, emission) = (emissions(), [emissions(), emissions()]);
        let transition = [(); 2].map(|()| table(&mut rng, states, states, density));
        let initial = distribution(&mut rng, states, density);
        let arrays = ModelArrays::new(&transition, &emission, &vec![[0.0; 2]; states], 0.9);
        let arrays = arrays.with_actions(["wait", "go"]).with_initial(&initial).with_first_emission(&first);
        let model = Model::from_arrays(arrays).unwrap();

        let mut file = "episode,step,observation,action,reward\n".to_owned();
        let (mut every, mut last, mut impossible) = (Vec::new(), Vec::new(), 0);
        for episode in 0..40 {
            let (mut predicted, mut sensor, mut belief) = (initial.clone(), &first, Vec::new());
            // One is long enough for its probability to underflow.
            for step in 0..if episode == 7 && states < 10 { 2000 } else { 1 + episode % 6 } {
                let (seen, action) = (
                    rng.random_range(0..if episode == 7 { 3 } else { symbols.min(4) }),
                    rng.random_range(0..2),
                );
                file += &format!("{episode},{step},o{seen},{},0\n", ["wait", "go"][action]);
                let joint: Vec<f64> =
                    predicted.iter().zip(sensor).map(|(mass, row)| mass * row[seen]).collect();
                let possible = joint.iter().any(|&mass| mass > 0.0);
                impossible += usize::from(!possible);
                belief = normalized(if possible { joint } else { predicted });
                every.extend_from_slice(&belief);
                let into = |next: usize| {
                    belief.iter().zip(&transition[action]).map(|(mass, row)| mass * row[next]).sum()
                };
                (predicted, sensor) = ((0..states).map(into).collect(), &emission[action]);
            }
            last.extend(belief);
        }
        let log = read_log(file.as_bytes(), &LogOptions::default(), Progress::none()).unwrap();
        for (last_only, expected) in [(false, every), (true, last)] {
            let found = logged_beliefs(
                &model,
                &log,
                &LoggedBeliefsRequest::default().with_last_only(last_only),
                Progress::none(),
            )
            .unwrap();
            assert_eq!(
                (found.beliefs.len(), found.impossible_rows),
                (expected.len(), impossible),
                "{states} states"
            );
            assert!(
                found.beliefs.iter().zip(expected).all(|(ours, theirs)| (ours - theirs).abs() < 1e-12),
                "{states} states"
            );
        }
    }
}
