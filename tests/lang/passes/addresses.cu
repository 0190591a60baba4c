struct Matrix { int n; float *cells; };
__global__ void k(Matrix m, float **rows) { rows[0][1] = m.cells[m.n]; }
