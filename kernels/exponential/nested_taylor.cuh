// The Taylor polynomial of degree 18 in five products, where Horner's rule in A^3 takes seven. The
// form is Bader, Blanes and Casas's (2019), with the identity left out:
//
//     Y = P Q + R,    exp(A) - I = (S + Y) Y + U,
//
// where P to U are sums of A, A^2, A^3 and A^6, and S has a multiple of I too. Matching the terms
// gives several real sets of weights. This is the one in which they cancel least.
#pragma once

constexpr int NESTED_BLOCKS = 6;      // a third of the degree
constexpr int NESTED_COST_BLOCKS = 4; // with as many blocks, Horner's rule has as many products

struct NestedSums {
    static constexpr double IDENTITY_IN_S = -11.148502971774368;
    double p, q, r, s, u;
};

// Gives an element of each sum for A / 2^squarings, from that element of the powers of A.
__device__ inline NestedSums nested_sums(int squarings, double a, double a2, double a3, double a6) {
    // In integers, so that the weights can stay in the registers that a whole warp shares.
    const auto scaled = [=](double weight, int power) {
        return __hiloint2double(__double2hiint(weight) - (power * squarings << 20),
                                __double2loint(weight));
    };
    const auto sum = [&](double w1, double w2, double w3, double w6) {
        double total = w6 == 0 ? scaled(w3, 3) * a3 : fma(scaled(w3, 3), a3, scaled(w6, 6) * a6);
        total = fma(scaled(w2, 2), a2, total);
        return w1 == 0 ? total : fma(scaled(w1, 1), a, total);
    };
    return {
        sum(-0.1, -0.008, -0.0008888888888888889, 0),
        sum(0, -0.09267402652545918, -0.016998410509078934, -1.4059892894192666e-05),
        sum(-0.06764045190713819, 0.06759613017704597, 0.029555257042931552,
            -1.391802575160607e-05),
        sum(1.680158138789062, 0.05717798464788655, -0.0069821012248805206, 3.3497501708607054e-05),
        sum(0.24591022090110867, 1.3626670832081904, 0.4989210256916943, -0.0006409274300585366)};
}
