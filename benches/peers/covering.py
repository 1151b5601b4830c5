"""A first-fit ε-net in L1, with each point's nearest centre."""

import faiss
import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

BLOCK = 1024


def faiss_nearest(points, centers):
    distance, index = faiss.knn(points, centers, 1, metric=faiss.METRIC_L1)
    return distance[:, 0], index[:, 0]


def cdist_nearest(points, centers):
    distances = cdist(points, centers, "cityblock")
    index = distances.argmin(axis=1)
    return distances[np.arange(len(points)), index], index


def first_fit(points, rows, epsilon):
    """Those of the rows, none of which is covered yet, that become centres."""
    centers = []
    while len(rows):
        centers.append(rows[0])
        rows = rows[np.abs(points[rows] - points[rows[0]]).sum(axis=1) > epsilon]
    return centers


def blocks(count):
    """Small at first, when most points become centres."""
    start = 1
    while start < count:
        stop = min(count, start + min(start, BLOCK))
        yield slice(start, stop)
        start = stop


def by_scanning(points, epsilon, nearest):
    """Each point is compared with each centre once: earlier ones as the net grows, and later ones afterwards."""
    rows, centers, seen = [0], points[:1], []
    distance, assignment = np.zeros(len(points)), np.zeros(len(points), dtype=int)
    for block in blocks(len(points)):
        seen.append((block, len(rows)))
        distance[block], assignment[block] = nearest(points[block], centers)
        if new := first_fit(points, block.start + np.flatnonzero(distance[block] > epsilon), epsilon):
            rows += new
            centers = points[rows]
    for block, first in seen:
        if first < len(rows):
            later, index = nearest(points[block], centers[first:])
            assignment[block] = np.where(later < distance[block], first + index, assignment[block])
    return rows, assignment


def by_tree(points, epsilon):
    """A point is searched for again only if a centre came after it."""
    rows, tree, stale = [0], cKDTree(points[:1]), 0
    assignment = np.zeros(len(points), dtype=int)
    bound = np.nextafter(epsilon, np.inf)
    for block in blocks(len(points)):
        distance, assignment[block] = tree.query(points[block], p=1, distance_upper_bound=bound)
        if new := first_fit(points, block.start + np.flatnonzero(distance > epsilon), epsilon):
            rows += new
            tree, stale = cKDTree(points[rows]), block.stop
    assignment[:stale] = tree.query(points[:stale], p=1, distance_upper_bound=bound)[1]
    return rows, assignment


def contenders(job):
    points, epsilon = np.fromfile(job["beliefs"]).reshape(-1, job["dimension"]), job["epsilon"]
    return {
        "faiss": lambda: by_scanning(points.astype(np.float32), epsilon, faiss_nearest),
        "cdist": lambda: by_scanning(points, epsilon, cdist_nearest),
        "cKDTree": lambda: by_tree(points, epsilon),
    }, np.concatenate
