#include "fields.h"

toyResult toyRun(toyJob* job) {
  if (job->listener) job->listener(job->userData);
  return job->version == 3 ? TOY_OK : TOY_FAILED;
}
