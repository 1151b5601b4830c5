//! A stable sort that is compiled once. The standard sort is compiled again for each comparison function, which adds over
//! a kilobyte to an embedded figure's download each time, so we use that only in inner loops.

use std::cmp::Ordering;

pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let mut sources = order(items.len(), &|a, b| compare(&items[a], &items[b]));
    // Follows each cycle of the permutation, marking its indices as settled.
    for start in 0..items.len() {
        let mut index = start;
        loop {
            let source = std::mem::replace(&mut sources[index], index);
            if source == start {
                break;
            }
            items.swap(index, source);
            index = source;
        }
    }
}

#[inline(never)]
fn order(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..count).collect();
    indices.sort_by(|&a, &b| compare(a, b));
    indices
}

#[test]
fn it_agrees_with_the_standard_stable_sort() {
    let mut rng = crate::numeric::Rng::new(1);
    for count in 0..60 {
        let mut items: Vec<_> = (0..count).map(|index| (rng.below(7), index)).collect();
        let mut expected = items.clone();
        expected.sort_by_key(|item| item.0);
        sort_by(&mut items, |a, b| a.0.cmp(&b.0));
        assert_eq!(items, expected);
    }
}
