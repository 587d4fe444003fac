"""The fastest Kuramoto that we could write with SciPy and NumPy alone."""

import numba
import numpy as np
from scipy.integrate import ode, solve_ivp


def sparse_rhs(graph, omega, coupling):
    weights = graph * coupling

    def rhs(_, theta):
        sine, cosine = np.sin(theta), np.cos(theta)
        return omega + cosine * (weights @ sine) - sine * (weights @ cosine)

    return rhs


def mean_field_rhs(omega, coupling):
    gain = coupling / len(omega)

    def rhs(_, theta):
        sine, cosine = np.sin(theta), np.cos(theta)
        return omega + (gain * sine.sum()) * cosine - (gain * cosine.sum()) * sine

    return rhs


def second_order_rhs(graph, omega, coupling, inertia, lag, harmonics):
    weights = graph * (coupling * np.exp(-1j * lag))

    def rhs(_, state):
        theta, velocity = state.reshape(2, -1)
        first = wave = np.exp(1j * theta)
        torque = omega - velocity
        for number, weight in enumerate(harmonics):
            wave = wave * first if number else wave
            torque += weight * ((weights @ wave) * wave.conj()).imag
        return np.concatenate([velocity, torque / inertia])

    return rhs


def with_solve_ivp(rhs, theta0, times, tol, rtol=1e-13):
    stored = times if len(times) > 2 else None  # t_eval would cost it an interpolant
    return solve_ivp(rhs, (0, times[-1]), theta0, "DOP853", stored, rtol=rtol, atol=tol).y[:, -1]


def with_ode(rhs, theta0, times, tol):
    solver = ode(rhs).set_integrator("dop853", rtol=1e-13, atol=tol, nsteps=10**6)
    return solver.set_initial_value(theta0).integrate(times[-1])


def rk4(rhs, theta, size, steps):
    for _ in range(steps):
        a = rhs(0, theta)
        b = rhs(0, theta + size / 2 * a)
        c = rhs(0, theta + size / 2 * b)
        d = rhs(0, theta + size * c)
        theta = theta + size / 6 * (a + 2 * (b + c) + d)
    return theta


def batched_rk4(omega, theta0, couplings, weights, dt, steps):
    """A sweep in NumPy. Each coupling has a column, so that a stage is two matrix products."""

    def slope(_, phases):
        sines = np.sin(phases)
        cosines = np.cos(phases)
        pulls = cosines * (weights @ sines) - sines * (weights @ cosines)
        return omega[:, None] + couplings * pulls

    return rk4(slope, np.tile(theta0[:, None], len(couplings)), dt, steps)


@numba.njit
def delayed_euler(omega, theta0, weights, delays, dt, steps):
    """The usual loop for a whole brain: delays rounded to steps, and a sine for each edge."""
    ages = np.rint(delays / dt).astype(np.int64)
    start = ages.max()
    phases = np.empty((start + steps + 1, len(omega)))
    for row in range(start + 1):
        phases[row] = theta0 + omega * dt * (row - start)
    for now in range(start, start + steps):
        for i in range(len(omega)):
            speed = omega[i]
            for j in range(len(omega)):
                speed += weights[i, j] * np.sin(phases[now - ages[i, j], j] - phases[now, i])
            phases[now + 1, i] = phases[now, i] + dt * speed
    return phases[-1]
