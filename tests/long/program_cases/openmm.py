"""OpenMM's forces, energy and first steps for a small box of flexible water."""

from functools import partial

import numpy as np

from . import Compared

PACKAGES = ["python3-simtk", "libopenmm-plugins"]
SIDE, SPACING = 7, 0.31  # molecules along an edge, and nanometres between them


def water(mm, method):
    system, bonds, angles = mm.System(), mm.HarmonicBondForce(), mm.HarmonicAngleForce()
    pairs, solvent = mm.NonbondedForce(), mm.GBSAOBCForce()
    system.setDefaultPeriodicBoxVectors(*(np.eye(3) * SIDE * SPACING))
    random, positions = np.random.default_rng(1), []
    for cell in np.ndindex(SIDE, SIDE, SIDE):
        oxygen = system.getNumParticles()
        for mass, charge, depth, offset in ((16, -0.834, 0.636, (0, 0, 0)), (1, 0.417, 0, (0.096, 0, 0)),
                                            (1, 0.417, 0, (-0.024, 0.093, 0))):
            system.addParticle(mass)
            pairs.addParticle(charge, 0.315, depth)
            solvent.addParticle(charge, 0.15, 0.85)
            positions.append(np.array(cell) * SPACING + offset + random.normal(0, 0.004, 3))
        for hydrogen in (oxygen + 1, oxygen + 2):
            bonds.addBond(oxygen, hydrogen, 0.0957, 4.6e5)
        angles.addAngle(oxygen + 1, oxygen, oxygen + 2, 1.824, 837)
    pairs.createExceptionsFromBonds([bonds.getBondParameters(i)[:2] for i in range(bonds.getNumBonds())], 0.8, 0.5)
    pairs.setNonbondedMethod(getattr(pairs, method))
    pairs.setCutoffDistance(0.9)
    for force in (bonds, angles, pairs, *([solvent] if method == "NoCutoff" else [])):
        system.addForce(force)
    return system, np.array(positions)


def run(method, precision, steps=20):
    import openmm as mm

    system, positions = water(mm, method)
    integrator = mm.VerletIntegrator(0.0005)
    context = mm.Context(system, integrator, mm.Platform.getPlatformByName("OpenCL"),
                         {"Precision": precision, "OpenCLPlatformIndex": "0", "DeviceIndex": "0"})
    context.setPositions(positions)
    start = context.getState(getForces=True, getEnergy=True)
    integrator.step(steps)
    end = context.getState(getVelocities=True)
    values = {"forces": start.getForces(asNumpy=True), "energy": start.getPotentialEnergy(),
              "velocities": end.getVelocities(asNumpy=True)}
    return {name: np.array(value.value_in_unit_system(mm.unit.md_unit_system)) for name, value in values.items()}


CASES = [Compared(f"openmm.{method}.{precision}", partial(run, method, precision), tolerance)
         for method, precision, tolerance in (("PME", "single", 1e-3), ("PME", "double", 1e-7),
                                              ("CutoffPeriodic", "mixed", 1e-3), ("NoCutoff", "single", 1e-3))]
